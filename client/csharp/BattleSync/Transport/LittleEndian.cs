namespace BattleSync.Transport;

/// <summary>The byte order of every number in a datagram.</summary>
internal static class LittleEndian
{
    public static int Read16(byte[] bytes, int at) => bytes[at] | (bytes[at + 1] << 8);

    public static uint Read32(byte[] bytes, int at) => (uint)(Read16(bytes, at) | (Read16(bytes, at + 2) << 16));

    public static ulong Read64(byte[] bytes, int at) => Read32(bytes, at) | ((ulong)Read32(bytes, at + 4) << 32);

    public static void Write16(byte[] bytes, int at, int value)
    {
        bytes[at] = (byte)value;
        bytes[at + 1] = (byte)(value >> 8);
    }

    public static void Write32(byte[] bytes, int at, uint value)
    {
        Write16(bytes, at, (int)value);
        Write16(bytes, at + 2, (int)(value >> 16));
    }
}
