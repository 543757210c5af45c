using System.Numerics;

namespace BattleSync.Crypto;

/// <summary>The Diffie-Hellman function of RFC 7748. Its time depends on the secret, so it is only for keys that serve one handshake.</summary>
internal static class X25519
{
    public const int KeyBytes = 32;

    private const int A24 = 121665;
    private static readonly BigInteger Prime = (BigInteger.One << 255) - 19;

    public static byte[] PublicKey(byte[] secret) => Ladder(secret, 9);

    /// <summary>Returns null if the peer's key is of low order, which would make the result known to all.</summary>
    public static byte[]? SharedSecret(byte[] secret, byte[] peerKey)
    {
        byte[] u = [.. peerKey];
        u[KeyBytes - 1] &= 0x7f;
        byte[] shared = Ladder(secret, new BigInteger(u));
        return shared.Any(part => part != 0) ? shared : null;
    }

    private static byte[] Ladder(byte[] secret, BigInteger u)
    {
        byte[] scalar = [.. secret];
        scalar[0] &= 0xf8;
        scalar[KeyBytes - 1] |= 0x40;

        // The names are the RFC's. Remainders may be negative until the end.
        BigInteger x2 = 1, z2 = 0, x3 = u, z3 = 1;
        for (int bit = 254; bit >= 0; bit--)
        {
            bool swap = ((scalar[bit / 8] >> (bit % 8)) & 1) != 0;
            if (swap)
            {
                (x2, z2, x3, z3) = (x3, z3, x2, z2);
            }
            BigInteger a = x2 + z2, b = x2 - z2;
            BigInteger aa = a * a % Prime, bb = b * b % Prime, e = aa - bb;
            BigInteger da = (x3 - z3) * a % Prime, cb = (x3 + z3) * b % Prime;
            BigInteger sum = da + cb, difference = da - cb;
            (x3, z3) = (sum * sum % Prime, difference * difference * u % Prime);
            (x2, z2) = (aa * bb % Prime, e * (aa + A24 * e) % Prime);
            if (swap)
            {
                (x2, z2, x3, z3) = (x3, z3, x2, z2);
            }
        }
        BigInteger inverse = BigInteger.ModPow((z2 + Prime) % Prime, Prime - 2, Prime);
        byte[] result = ((x2 + Prime) * inverse % Prime).ToByteArray();
        Array.Resize(ref result, KeyBytes);
        return result;
    }
}
