namespace BattleSync.Transport;

/// <summary>
/// The sending half of KCP. It has none of KCP's own resend rules, which take reordering for loss and know no budget:
/// a segment goes again when the envelope finds its packet lost. It is kept until KCP confirms it too.
/// </summary>
internal sealed class KcpSender(PiecePool pool, uint firstSequence)
{
    private const int Capacity = TransportLimits.KcpWindowSegments;

    /// <summary>The server's window until it has read the hello.</summary>
    private const int FirstWindowSegments = 8;

    /// <summary>A smaller piece would be mostly header.</summary>
    private const int LeastPieceBytes = 128;

    private static readonly TimeSpan LongestProbeWait = TimeSpan.FromSeconds(1);

    private readonly Segment[] segments = new Segment[Capacity];
    private uint oldest = firstSequence, next = firstSequence, windowEnd = firstSequence + FirstWindowSegments;
    private int lostBytes, undelivered;
    private TimeSpan stalledSince, probeWait;

    private enum State { Confirmed, InFlight, Lost, Delivered }

    /// <summary>What has not been cut into segments yet.</summary>
    public ByteQueue Unsent { get; } = new();

    public int BacklogBytes => Unsent.Count + lostBytes;

    /// <summary>What it could send now, headers included.</summary>
    public int WantedBytes => lostBytes + (Unsent.Count == 0 ? 0 : Math.Min(
        Unsent.Count + KcpHeader.Bytes * (1 + Unsent.Count / KcpHeader.MaxDataBytes), OpenSegments * Envelope.MaxBodyBytes));

    public bool AllDelivered => Unsent.Count == 0 && undelivered == 0;

    /// <summary>Whether Review may yet find something to do.</summary>
    public bool IsBusy => Unsent.Count > 0 || oldest != next;

    /// <summary>Whether the server is to be asked for its window.</summary>
    public bool OwesProbe { get; set; }

    private int OpenSegments => Math.Max(Math.Min(KcpHeader.Distance(next, windowEnd), Capacity - KcpHeader.Distance(oldest, next)), 0);

    /// <summary>Takes what any segment says of ours. Returns false if it claims one that was never sent.</summary>
    public bool Hear(KcpHeader header)
    {
        if (KcpHeader.Distance(header.Expected, next) < 0)
        {
            return false;
        }
        // The window's end only moves forward, so the furthest is the newest, in whatever order they come.
        uint end = header.Expected + (uint)header.Window;
        if (KcpHeader.Distance(windowEnd, end) > 0)
        {
            windowEnd = end;
        }
        if (header.Command == KcpCommand.Ack && header.Sequence - oldest < next - oldest)
        {
            Move(header.Sequence, State.Confirmed);
        }
        for (; oldest != next && (KcpHeader.Distance(oldest, header.Expected) > 0 || At(oldest).State == State.Confirmed); oldest++)
        {
            Move(oldest, State.Confirmed);
        }
        return true;
    }

    public void Settle(ulong packet, bool delivered)
    {
        for (uint sequence = oldest; sequence != next; sequence++)
        {
            if (At(sequence).State == State.InFlight && At(sequence).Packet == packet)
            {
                Move(sequence, delivered ? State.Delivered : State.Lost);
            }
        }
    }

    /// <summary>Makes up for KCP's acks and news of the window, which the server does not repeat when they are lost.</summary>
    public void Review(TimeSpan now, TimeSpan ackTimeout)
    {
        // The answer to the oldest confirms all that follow it too.
        if (oldest != next && At(oldest).State == State.Delivered && now - At(oldest).SentAt > ackTimeout.Times(2))
        {
            Move(oldest, State.Lost);
        }
        if (Unsent.Count == 0 || OpenSegments > 0 || undelivered > 0)
        {
            (stalledSince, probeWait) = (now, ackTimeout);
        }
        else if (now - stalledSince >= probeWait)
        {
            (stalledSince, probeWait, OwesProbe) = (now, Durations.Min(probeWait.Times(1.5), LongestProbeWait), true);
        }
    }

    /// <summary>
    /// Returns the oldest lost segment, since it holds up all the others, or else cuts a new one to the allowance and
    /// the open datagram's room. Something must be wanted, and MarkSent must follow.
    /// </summary>
    public (uint Sequence, ArraySegment<byte> Data) Choose(int allowedBytes, int roomBytes)
    {
        for (uint sequence = oldest; lostBytes > 0; sequence++)
        {
            if (At(sequence).State == State.Lost)
            {
                return (sequence, At(sequence).Data);
            }
        }
        int segmentBytes = Math.Min(allowedBytes, roomBytes >= 2 * LeastPieceBytes ? roomBytes : Envelope.MaxBodyBytes);
        At(next).Data = pool.Copy(Unsent.Take(Math.Min(Math.Max(segmentBytes - KcpHeader.Bytes, LeastPieceBytes), Unsent.Count)));
        Unsent.Trim();
        Move(next, State.Lost);
        return (next, At(next++).Data);
    }

    public void MarkSent(uint sequence, ulong packet, TimeSpan now)
    {
        Move(sequence, State.InFlight);
        (At(sequence).Packet, At(sequence).SentAt) = (packet, now);
    }

    /// <summary>Returns a segment's data while the fate of the packet that had it is not known, and otherwise none.</summary>
    public ArraySegment<byte> InFlight(uint sequence, ulong packet) =>
        At(sequence).State == State.InFlight && At(sequence).Packet == packet ? At(sequence).Data : default;

    private ref Segment At(uint sequence) => ref segments[sequence % Capacity];

    private void Move(uint sequence, State state)
    {
        ref Segment segment = ref At(sequence);
        Tally(segment, -1);
        segment.State = state;
        Tally(segment, +1);
        if (state == State.Confirmed)
        {
            pool.Release(ref segment.Data);
        }
    }

    private void Tally(in Segment segment, int sign)
    {
        undelivered += segment.State is State.InFlight or State.Lost ? sign : 0;
        lostBytes += segment.State is State.Lost ? sign * (KcpHeader.Bytes + segment.Data.Count) : 0;
    }

    private struct Segment
    {
        public State State;
        public ArraySegment<byte> Data;
        public ulong Packet;
        public TimeSpan SentAt;
    }
}
