using System.Security.Cryptography;

namespace BattleSync.Crypto;

/// <summary>
/// AES-GCM (NIST SP 800-38D) over the platform's block cipher. It works in place, on a buffer that
/// holds the associated data, the text and the tag end to end. It is for one thread at a time.
/// </summary>
internal sealed class Gcm : IDisposable
{
    public const int NonceBytes = 12, TagBytes = 16;

    private const int BlockBytes = GHash.BlockBytes;

    private readonly Aes aes = Aes.Create(); // not AesManaged, which Windows' FIPS policy forbids
    private readonly ICryptoTransform encryptor;
    private readonly GHash hash;
    private readonly byte[] counters;
    private readonly byte[] keystream; // its first block masks the tag
    private readonly byte[] digest = new byte[BlockBytes];

    public Gcm(byte[] key, int maxTextBytes)
    {
        aes.Mode = CipherMode.ECB;
        aes.Padding = PaddingMode.None;
        aes.Key = key;
        encryptor = aes.CreateEncryptor();
        counters = new byte[KeystreamBytes(maxTextBytes)];
        keystream = new byte[counters.Length];

        encryptor.TransformBlock(counters, 0, BlockBytes, keystream, 0);
        hash = new GHash(keystream);
        for (int block = 1; block * BlockBytes <= counters.Length; block++)
        {
            for (int i = 0; i < 4; i++)
            {
                counters[block * BlockBytes - 1 - i] = (byte)(block >> (8 * i));
            }
        }
    }

    public void Seal(byte[] nonce, byte[] buffer, int associatedBytes, int textBytes)
    {
        MakeKeystream(nonce, textBytes);
        ApplyKeystream(buffer, associatedBytes, textBytes);
        hash.Compute(new(buffer, 0, associatedBytes), new(buffer, associatedBytes, textBytes), digest);
        for (int i = 0; i < TagBytes; i++)
        {
            buffer[associatedBytes + textBytes + i] = (byte)(digest[i] ^ keystream[i]);
        }
    }

    /// <summary>Leaves a forgery as it was, and takes as long wherever its tag is wrong.</summary>
    public bool TryOpen(byte[] nonce, byte[] buffer, int associatedBytes, int textBytes)
    {
        MakeKeystream(nonce, textBytes);
        hash.Compute(new(buffer, 0, associatedBytes), new(buffer, associatedBytes, textBytes), digest);
        int difference = 0;
        for (int i = 0; i < TagBytes; i++)
        {
            difference |= buffer[associatedBytes + textBytes + i] ^ digest[i] ^ keystream[i];
        }
        if (difference != 0)
        {
            return false;
        }
        ApplyKeystream(buffer, associatedBytes, textBytes);
        return true;
    }

    public void Dispose()
    {
        encryptor.Dispose();
        aes.Dispose();
    }

    private static int KeystreamBytes(int textBytes) => BlockBytes + (textBytes + BlockBytes - 1) / BlockBytes * BlockBytes;

    private void MakeKeystream(byte[] nonce, int textBytes)
    {
        // Successive nonces mostly differ in one byte, so the counter blocks are kept and patched.
        byte[] blocks = counters;
        for (int i = 0; i < NonceBytes; i++)
        {
            if (blocks[i] != nonce[i])
            {
                for (int at = i; at < blocks.Length; at += BlockBytes)
                {
                    blocks[at] = nonce[i];
                }
            }
        }
        encryptor.TransformBlock(blocks, 0, KeystreamBytes(textBytes), keystream, 0);
    }

    private void ApplyKeystream(byte[] buffer, int offset, int count)
    {
        byte[] stream = keystream;
        for (int i = 0; i < count; i++)
        {
            buffer[offset + i] ^= stream[BlockBytes + i];
        }
    }
}
