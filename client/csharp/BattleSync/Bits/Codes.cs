namespace BattleSync.Bits;

/// <summary>What the reader and the writer of codes share.</summary>
internal static class Codes
{
    /// <summary>A code is a Rice code for so many buckets, and exponential beyond.</summary>
    public const int LinearBuckets = 4;

    public static uint Zigzag(int value) => (uint)((value << 1) ^ (value >> 31));

    public static int Unzigzag(uint value) => (int)(value >> 1) ^ -(int)(value & 1);

    public static int BitLength(uint value)
    {
        int length = 0;
        for (; value != 0; value >>= 1)
        {
            length++;
        }
        return length;
    }
}
