using System.Text;
using BattleSync.Crypto;

namespace BattleSync.Transport;

/// <summary>The public key that identifies a server.</summary>
internal sealed class ServerKey(byte[] bytes)
{
    public const int FingerprintLength = 24;

    private const int PasswordRounds = 50_000;

    public byte[] Bytes { get; } = bytes;

    /// <summary>The key's short form, which follows the # of a join string.</summary>
    public string Fingerprint { get; } = Base32.Encode(Hashes.Sha256(bytes)).Substring(0, FingerprintLength);

    public static bool IsFingerprint(string text) => Base32.Spells(text, FingerprintLength);

    /// <summary>Takes up to some tenths of a second, on purpose. The result is good for this server only, and worth keeping.</summary>
    public byte[] StretchPassword(string password) => Hashes.Pbkdf2(Encoding.UTF8.GetBytes(password), Bytes, PasswordRounds);
}
