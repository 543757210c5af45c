namespace BattleSync.Transport;

/// <summary>
/// One lost packet would hold up the ordered events for a round trip. So on a path that loses packets, each segment
/// goes again in the next flush, before its fate is known. A repeat frame is the segment's sequence number (4) and its data.
/// </summary>
internal sealed class Repeater
{
    public const int SequenceBytes = 4;

    /// <summary>About how many packets the recent loss is taken over.</summary>
    private const double LossMemoryPackets = 256;

    /// <summary>Above these, a segment is repeated once and twice. One loss keeps the first on for about 500 packets.</summary>
    private const double RepeatFromLoss = 0.0005, TwiceFromLoss = 0.06;

    /// <summary>Repeats take at most a fifth of a flush. What does not fit is not repeated.</summary>
    private const int ShareDivisor = 5;

    /// <summary>More segments than a few flushes of events have.</summary>
    private const int Capacity = 16;

    /// <summary>Keeps a repeat out of the burst that may have taken its segment.</summary>
    private static readonly TimeSpan RepeatAfter = TimeSpan.FromMilliseconds(8);

    private readonly Repeat[] waiting = new Repeat[Capacity];
    private int count;

    /// <summary>A new connection starts as if it had just had a loss.</summary>
    private double recentLoss = 1 / LossMemoryPackets;

    public bool HasWaiting => count > 0;

    public void ObserveFate(bool delivered) => recentLoss += ((delivered ? 0 : 1) - recentLoss) / LossMemoryPackets;

    /// <summary>Follows the sending of a segment.</summary>
    public void Plan(uint sequence, ulong packet, TimeSpan now)
    {
        if (recentLoss >= RepeatFromLoss && count < Capacity)
        {
            waiting[count++] = new Repeat(sequence, packet, now, Left: recentLoss > TwiceFromLoss ? 2 : 1);
        }
    }

    /// <summary>Sends those that are due and fit their share of the credit, and returns the bytes that they took.</summary>
    public int Flush(KcpSender segments, PacketWriter writer, int creditBytes, TimeSpan now)
    {
        int kept = 0, sentBytes = 0;
        for (int i = 0; i < count; i++)
        {
            Repeat repeat = waiting[i];
            if (now - repeat.SentAt < RepeatAfter)
            {
                waiting[kept++] = repeat;
                continue;
            }
            ArraySegment<byte> data = segments.InFlight(repeat.Sequence, repeat.Packet);
            int sizeBytes = Envelope.FrameHeaderBytes + SequenceBytes + data.Count;
            if (data.Count == 0 || sentBytes + sizeBytes > creditBytes / ShareDivisor)
            {
                continue;
            }
            int at = writer.AddFrame(FrameType.Repeat, SequenceBytes + data.Count, Cargo.NeedsAck, now);
            LittleEndian.Write32(writer.Bytes, at, repeat.Sequence);
            Buffer.BlockCopy(data.Array!, data.Offset, writer.Bytes, at + SequenceBytes, data.Count);
            sentBytes += sizeBytes;
            if (repeat.Left > 1)
            {
                waiting[kept++] = repeat with { SentAt = now, Left = repeat.Left - 1 };
            }
        }
        count = kept;
        return sentBytes;
    }

    /// <summary>Packet is the one that had the segment itself.</summary>
    private readonly record struct Repeat(uint Sequence, ulong Packet, TimeSpan SentAt, int Left);
}
