namespace BattleSync.Bits;

/// <summary>Reads bits, lowest first, and the codes of docs/protocol.md. Past the end it reads zeros, and has Failed.</summary>
internal struct BitReader(ArraySegment<byte> data)
{
    private readonly byte[] bytes = data.Array!;
    private readonly int end = data.Offset + data.Count;
    private int next = data.Offset;
    private ulong pending;
    private int pendingBits;

    public bool Failed { get; private set; }

    /// <summary>Takes up to 32 bits.</summary>
    public uint Read(int count)
    {
        if (pendingBits < count && !Refill(count))
        {
            return 0;
        }
        uint value = (uint)(pending & ((1UL << count) - 1));
        pending >>= count;
        pendingBits -= count;
        return value;
    }

    public bool ReadFlag() => Read(1) == 1;

    public uint ReadCode(int order)
    {
        int zeros = 0;
        while (!ReadFlag())
        {
            zeros++;
            if (Failed || order + zeros - 2 > 31)
            {
                Failed = true;
                return 0;
            }
        }
        if (zeros < Codes.LinearBuckets)
        {
            return ((uint)zeros << order) + Read(order);
        }
        int width = order + zeros - 2;
        return (1u << width) + Read(width);
    }

    public int ReadSigned(int order) => Codes.Unzigzag(ReadCode(order));

    private bool Refill(int count)
    {
        for (; pendingBits <= 56 && next < end; pendingBits += 8)
        {
            pending |= (ulong)bytes[next++] << pendingBits;
        }
        Failed |= pendingBits < count;
        return !Failed;
    }
}
