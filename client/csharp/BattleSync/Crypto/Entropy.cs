using System.Security.Cryptography;

namespace BattleSync.Crypto;

/// <summary>Random bytes that are fit for keys.</summary>
internal static class Entropy
{
    public static byte[] Draw(int count)
    {
        byte[] bytes = new byte[count];
        using var source = RandomNumberGenerator.Create();
        source.GetBytes(bytes);
        return bytes;
    }
}
