using System.Security.Cryptography;

namespace BattleSync.Crypto;

/// <summary>SHA-256, and the key derivations over it that netstandard2.0 lacks.</summary>
internal static class Hashes
{
    public const int DigestBytes = 32;

    public static byte[] Sha256(byte[] data)
    {
        using var sha = SHA256.Create(); // not SHA256Managed, which Windows' FIPS policy forbids
        return sha.ComputeHash(data);
    }

    public static byte[] Hmac(byte[] key, byte[] data)
    {
        using var hmac = new HMACSHA256(key);
        return hmac.ComputeHash(data);
    }

    /// <summary>The first two blocks of HKDF (RFC 5869) with no info, which is all that Noise asks of it.</summary>
    public static (byte[] First, byte[] Second) Hkdf(byte[] salt, byte[] material)
    {
        byte[] key = Hmac(salt, material);
        byte[] first = Hmac(key, [1]);
        return (first, Hmac(key, [.. first, 2]));
    }

    /// <summary>The first block of PBKDF2 (RFC 8018).</summary>
    public static byte[] Pbkdf2(byte[] password, byte[] salt, int rounds)
    {
        using var hmac = new HMACSHA256(password);
        byte[] link = [.. salt, 0, 0, 0, 1];
        byte[] sum = new byte[DigestBytes];
        for (int round = 0; round < rounds; round++)
        {
            link = hmac.ComputeHash(link);
            for (int i = 0; i < DigestBytes; i++)
            {
                sum[i] ^= link[i];
            }
        }
        return sum;
    }
}
