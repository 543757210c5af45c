namespace BattleSync.Bits;

/// <summary>Writes what a BitReader reads, into a buffer that its user keeps large enough. A copy of it is a place to go back to.</summary>
internal struct BitWriter(byte[] buffer)
{
    private int flushedBytes;
    private ulong pending;
    private int pendingBits;

    public readonly int Bits => flushedBytes * 8 + pendingBits;

    /// <summary>Appends up to 32 bits. The value must fit them.</summary>
    public void Write(uint value, int count)
    {
        pending |= (ulong)value << pendingBits;
        for (pendingBits += count; pendingBits >= 8; pendingBits -= 8, pending >>= 8)
        {
            buffer[flushedBytes++] = (byte)pending;
        }
    }

    public void WriteFlag(bool set) => Write(set ? 1u : 0u, 1);

    public void WriteCode(uint value, int order)
    {
        uint zeros = value >> order;
        int width = order;
        if (zeros >= Codes.LinearBuckets)
        {
            width = Codes.BitLength(value) - 1;
            zeros = (uint)(width + 2 - order);
        }
        Write(0, (int)zeros);
        Write(((value & ((1u << width) - 1)) << 1) | 1, width + 1);
    }

    /// <summary>Pads the last byte with zeros, and returns the bytes written.</summary>
    public readonly int Finish()
    {
        buffer[flushedBytes] = (byte)pending;
        return (Bits + 7) / 8;
    }
}
