using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

/// <summary>Fills so many packets as fast as it may, each starting with its number, and lists what it learns.</summary>
internal sealed class CountingStream(int packets = 1_000_000) : IStateStream
{
    private int allowedBytes;

    public int Left { get; set; } = packets;

    public int LargestFrameBytes { get; set; } = int.MaxValue;

    public int Filled { get; private set; }

    public int Lost { get; private set; }

    public int Unsettled => Filled - Lost - Delivered.Count;

    // Their capacity keeps them out of the counts of allocations.
    public List<uint> Delivered { get; } = new(50_000);

    public List<uint> Accepted { get; } = new(50_000);

    public long AcceptedBytes { get; private set; }

    public Func<uint, bool> Accepts { get; set; } = _ => true;

    public int Wanted() => Left * Envelope.MaxBodyBytes;

    public void Allow(int bytes) => allowedBytes = bytes;

    public int Fill(ulong packet, byte[] buffer, int offset, int roomBytes)
    {
        int size = Math.Min(Math.Min(allowedBytes, roomBytes), LargestFrameBytes);
        if (Left == 0 || size < sizeof(uint))
        {
            return 0;
        }
        (Left, Filled, allowedBytes) = (Left - 1, Filled + 1, allowedBytes - size);
        LittleEndian.Write32(buffer, offset, (uint)packet);
        return size;
    }

    public void Settle(ulong packet, bool delivered)
    {
        if (delivered)
        {
            Delivered.Add((uint)packet);
        }
        else
        {
            Lost++;
        }
    }

    public bool Receive(ArraySegment<byte> payload, TimeSpan arrived)
    {
        if (payload.Count < sizeof(uint) || !Accepts(LittleEndian.Read32(payload.Array!, payload.Offset)))
        {
            return false;
        }
        Accepted.Add(LittleEndian.Read32(payload.Array!, payload.Offset));
        AcceptedBytes += payload.Count;
        return true;
    }
}
