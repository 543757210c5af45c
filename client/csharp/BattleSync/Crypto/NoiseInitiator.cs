using System.Text;

namespace BattleSync.Crypto;

/// <summary>What a finished handshake gives: a key each way, the hash that names it, and the responder's payload.</summary>
internal sealed record NoiseOutcome(byte[] SendKey, byte[] ReceiveKey, byte[] HandshakeHash, byte[] Payload);

/// <summary>The initiator of one Noise NK handshake: "-> e, es" and then "&lt;- e, ee". Each step is taken once.</summary>
internal sealed class NoiseInitiator
{
    private const string ProtocolName = "Noise_NK_25519_AESGCM_SHA256";

    private readonly byte[] responderKey, ephemeralSecret;
    private byte[] hash, chainingKey;

    public NoiseInitiator(byte[] prologue, byte[] responderKey, byte[] ephemeralSecret)
    {
        this.responderKey = responderKey;
        this.ephemeralSecret = ephemeralSecret;
        hash = chainingKey = Encoding.ASCII.GetBytes(ProtocolName.PadRight(Hashes.DigestBytes, '\0'));
        MixHash(prologue);
        MixHash(responderKey);
    }

    /// <summary>Returns the first message, which has no payload, or null if the responder's key is unusable.</summary>
    public byte[]? WriteFirst()
    {
        byte[] ephemeralKey = X25519.PublicKey(ephemeralSecret);
        MixHash(ephemeralKey);
        using NoiseCipher? cipher = MixKey(responderKey, 0);
        if (cipher is null)
        {
            return null;
        }
        byte[] buffer = [.. hash, .. new byte[Gcm.TagBytes]];
        cipher.Seal(0, buffer, Hashes.DigestBytes, 0);
        byte[] tag = [.. buffer.Skip(Hashes.DigestBytes)];
        MixHash(tag);
        return [.. ephemeralKey, .. tag];
    }

    /// <summary>Returns null unless the message is the responder's answer to the first.</summary>
    public NoiseOutcome? ReadSecond(byte[] message)
    {
        int payloadBytes = message.Length - X25519.KeyBytes - Gcm.TagBytes;
        if (payloadBytes < 0)
        {
            return null;
        }
        byte[] ephemeralKey = [.. message.Take(X25519.KeyBytes)], ciphertext = [.. message.Skip(X25519.KeyBytes)];
        MixHash(ephemeralKey);
        using NoiseCipher? cipher = MixKey(ephemeralKey, payloadBytes);
        byte[] buffer = [.. hash, .. ciphertext];
        if (cipher is null || !cipher.TryOpen(0, buffer, Hashes.DigestBytes, payloadBytes))
        {
            return null;
        }
        MixHash(ciphertext);
        var (sendKey, receiveKey) = Hashes.Hkdf(chainingKey, []);
        return new(sendKey, receiveKey, hash, [.. buffer.Skip(Hashes.DigestBytes).Take(payloadBytes)]);
    }

    private void MixHash(byte[] data) => hash = Hashes.Sha256([.. hash, .. data]);

    private NoiseCipher? MixKey(byte[] peerKey, int payloadBytes)
    {
        if (X25519.SharedSecret(ephemeralSecret, peerKey) is not { } shared)
        {
            return null;
        }
        (chainingKey, byte[] key) = Hashes.Hkdf(chainingKey, shared);
        return new(key, payloadBytes);
    }
}
