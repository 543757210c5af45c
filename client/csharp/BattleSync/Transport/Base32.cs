namespace BattleSync.Transport;

/// <summary>RFC 4648's, in lower case and with no padding.</summary>
internal static class Base32
{
    private const string Digits = "abcdefghijklmnopqrstuvwxyz234567";

    public static bool Spells(string text, int length) => text.Length == length && text.All(Digits.Contains);

    public static string Encode(byte[] bytes) => new([.. Enumerable.Range(0, (bytes.Length * 8 + 4) / 5).Select(i =>
    {
        int bit = 5 * i, pair = (bytes[bit / 8] << 8) | bytes.ElementAtOrDefault(bit / 8 + 1);
        return Digits[(pair >> (11 - bit % 8)) & 31];
    })]);

    /// <summary>Returns null for a text that Encode would not give.</summary>
    public static byte[]? Decode(string text)
    {
        var bytes = new List<byte>();
        int held = 0, heldBits = 0;
        foreach (char digit in text)
        {
            (held, heldBits) = ((held << 5) | (Digits.IndexOf(digit) & 31), heldBits + 5);
            if (heldBits >= 8)
            {
                heldBits -= 8;
                bytes.Add((byte)(held >> heldBits));
            }
        }
        return Encode([.. bytes]) == text ? [.. bytes] : null;
    }
}
