using System.Text;
using BattleSync.Crypto;

namespace BattleSync.Transport;

/// <summary>The public key that identifies a server.</summary>
internal sealed class ServerKey(byte[] bytes)
{
    public const int FingerprintLength = 24;

    private const string Base32 = "abcdefghijklmnopqrstuvwxyz234567";
    private const int PasswordRounds = 50_000;

    public byte[] Bytes { get; } = bytes;

    /// <summary>The key's short form, which follows the # of a join string.</summary>
    public string Fingerprint { get; } = Abbreviate(Hashes.Sha256(bytes));

    public static bool IsFingerprint(string text) => IsBase32(text, FingerprintLength);

    public static bool IsBase32(string text, int length) => text.Length == length && text.All(Base32.Contains);

    /// <summary>Takes up to some tenths of a second, on purpose. The result is good for this server only, and worth keeping.</summary>
    public byte[] StretchPassword(string password) => Hashes.Pbkdf2(Encoding.UTF8.GetBytes(password), Bytes, PasswordRounds);

    private static string Abbreviate(byte[] digest)
    {
        char[] digits = new char[FingerprintLength];
        for (int i = 0, bit = 0; i < digits.Length; i++, bit += 5)
        {
            int pair = (digest[bit / 8] << 8) | digest[bit / 8 + 1];
            digits[i] = Base32[(pair >> (11 - bit % 8)) & 31];
        }
        return new(digits);
    }
}
