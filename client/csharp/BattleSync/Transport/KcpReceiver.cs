namespace BattleSync.Transport;

/// <summary>The receiving half of KCP: it puts segments in order, and knows which acks it owes.</summary>
internal sealed class KcpReceiver(PiecePool pool, uint firstSequence)
{
    /// <summary>Twice the window, since a sender that hears of it out of order may overstep it.</summary>
    private const int Capacity = 2 * TransportLimits.KcpWindowSegments;

    private readonly ArraySegment<byte>[] pieces = new ArraySegment<byte>[Capacity];
    private readonly Queue<(uint Sequence, uint TimestampMs)> owedAcks = new();
    private uint nextToRead = firstSequence;

    /// <summary>The first sequence number that has not arrived.</summary>
    public uint Expected { get; private set; } = firstSequence;

    public int Window => Math.Max(TransportLimits.KcpWindowSegments - KcpHeader.Distance(nextToRead, Expected), 0);

    public int OwedAcks => owedAcks.Count;

    public bool Lacks(uint sequence) => KcpHeader.Distance(nextToRead, sequence) >= 0 && !Holds(sequence);

    public void Accept(uint sequence, uint timestampMs, ArraySegment<byte> data)
    {
        int ahead = KcpHeader.Distance(nextToRead, sequence);
        if (ahead >= Capacity)
        {
            return;
        }
        if (owedAcks.Count < TransportLimits.KcpWindowSegments)
        {
            owedAcks.Enqueue((sequence, timestampMs));
        }
        if (Lacks(sequence))
        {
            pieces[sequence % Capacity] = pool.Copy(data);
            while (KcpHeader.Distance(nextToRead, Expected) < Capacity && Holds(Expected))
            {
                Expected++;
            }
        }
    }

    /// <summary>Moves the next segment's data to a queue, if it has arrived.</summary>
    public bool TryRead(ByteQueue into)
    {
        if (nextToRead == Expected)
        {
            return false;
        }
        ref ArraySegment<byte> piece = ref pieces[nextToRead++ % Capacity];
        into.Add(piece.Array!, piece.Offset, piece.Count);
        pool.Release(ref piece);
        return true;
    }

    /// <summary>Forgets the acks that Expected makes needless. One stays to carry it, unless another segment has.</summary>
    public void PruneAcks(bool expectedWasSent)
    {
        for (int left = owedAcks.Count; left > 0; left--)
        {
            var ack = owedAcks.Dequeue();
            if (KcpHeader.Distance(Expected, ack.Sequence) >= 0 || (owedAcks.Count == 0 && !expectedWasSent))
            {
                owedAcks.Enqueue(ack);
            }
        }
    }

    public (uint Sequence, uint TimestampMs) TakeAck() => owedAcks.Dequeue();

    private bool Holds(uint sequence) => pieces[sequence % Capacity].Count > 0;
}
