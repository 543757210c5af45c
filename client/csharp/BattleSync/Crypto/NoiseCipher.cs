namespace BattleSync.Crypto;

/// <summary>Noise's AESGCM cipher: GCM whose nonce is four zeros and a big-endian counter.</summary>
internal sealed class NoiseCipher(byte[] key, int maxTextBytes) : IDisposable
{
    private readonly Gcm gcm = new(key, maxTextBytes);
    private readonly byte[] nonce = new byte[Gcm.NonceBytes];

    /// <summary>No counter may be used twice under one key.</summary>
    public void Seal(ulong counter, byte[] buffer, int associatedBytes, int textBytes) =>
        gcm.Seal(NonceFor(counter), buffer, associatedBytes, textBytes);

    public bool TryOpen(ulong counter, byte[] buffer, int associatedBytes, int textBytes) =>
        gcm.TryOpen(NonceFor(counter), buffer, associatedBytes, textBytes);

    public void Dispose() => gcm.Dispose();

    private byte[] NonceFor(ulong counter)
    {
        for (int i = 0; i < sizeof(ulong); i++)
        {
            nonce[Gcm.NonceBytes - 1 - i] = (byte)(counter >> (8 * i));
        }
        return nonce;
    }
}
