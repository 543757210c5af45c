namespace BattleSync.Crypto;

/// <summary>GCM's hash (NIST SP 800-38D), multiplying a byte at a time from a table of the key's multiples.</summary>
internal sealed class GHash
{
    public const int BlockBytes = 16;

    /// <summary>What the byte that a shift by eight pushes out adds to the high half.</summary>
    private static readonly ulong[] Overflows = [.. Enumerable.Range(0, 256).Select(Overflow)];

    private readonly Element[] multiples = new Element[256];
    private readonly byte[] lastBlock = new byte[BlockBytes];

    public GHash(byte[] key)
    {
        var power = new Element(BigEndian(key, 0), BigEndian(key, 8));
        for (int bit = 0x80; bit > 0; bit >>= 1, power = power.TimesX())
        {
            for (int higher = 0; higher < 256; higher += 2 * bit)
            {
                multiples[higher + bit] = new(multiples[higher].High ^ power.High, multiples[higher].Low ^ power.Low);
            }
        }
    }

    public void Compute(ArraySegment<byte> associated, ArraySegment<byte> ciphertext, byte[] digest)
    {
        Element sum = Absorb(Absorb(default, associated), ciphertext);
        sum = TimesKey(sum.High ^ (8 * (ulong)associated.Count), sum.Low ^ (8 * (ulong)ciphertext.Count));
        for (int i = 0; i < 8; i++)
        {
            digest[i] = (byte)(sum.High >> (56 - 8 * i));
            digest[8 + i] = (byte)(sum.Low >> (56 - 8 * i));
        }
    }

    private Element Absorb(Element sum, ArraySegment<byte> data)
    {
        byte[] bytes = data.Array!;
        int at = data.Offset, end = at + data.Count;
        for (; end - at >= BlockBytes; at += BlockBytes)
        {
            sum = TimesKey(sum.High ^ BigEndian(bytes, at), sum.Low ^ BigEndian(bytes, at + 8));
        }
        if (at == end)
        {
            return sum;
        }
        Array.Clear(lastBlock, 0, BlockBytes);
        Buffer.BlockCopy(bytes, at, lastBlock, 0, end - at);
        return Absorb(sum, new(lastBlock));
    }

    private Element TimesKey(ulong factorHigh, ulong factorLow)
    {
        Element[] table = multiples;
        ulong[] overflows = Overflows;
        ulong high = 0, low = 0, factor = factorLow;
        for (int i = 0; i < BlockBytes; i++)
        {
            ref Element multiple = ref table[(byte)factor];
            ulong overflow = overflows[(byte)low];
            low = ((low >> 8) | (high << 56)) ^ multiple.Low;
            high = (high >> 8) ^ overflow ^ multiple.High;
            factor = i == 7 ? factorHigh : factor >> 8;
        }
        return new(high, low);
    }

    private static ulong Overflow(int lastByte) =>
        Enumerable.Range(0, 8).Aggregate(new Element(0, (ulong)lastByte), (element, _) => element.TimesX()).High;

    private static ulong BigEndian(byte[] bytes, int at) =>
        ((ulong)(uint)((bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3]) << 32)
        | (uint)((bytes[at + 4] << 24) | (bytes[at + 5] << 16) | (bytes[at + 6] << 8) | bytes[at + 7]);

    /// <summary>A polynomial of GF(2^128), whose constant term is the top bit of High.</summary>
    private readonly struct Element(ulong high, ulong low)
    {
        public readonly ulong High = high, Low = low;

        public Element TimesX() => new((High >> 1) ^ ((Low & 1) * (0xe1UL << 56)), (Low >> 1) | (High << 63));
    }
}
