namespace BattleSync.Transport;

/// <summary>Unreliable messages that wait. When too many do, the oldest gives way.</summary>
internal sealed class UnreliableQueue(PiecePool pool)
{
    private readonly Queue<ArraySegment<byte>> messages = new();
    private ArraySegment<byte> taken;

    /// <summary>What they would take as frames.</summary>
    public int FramedBytes { get; private set; }

    /// <summary>Queues a copy, unless it is empty or fits no frame.</summary>
    public void Add(ArraySegment<byte> message)
    {
        if (message.Count is 0 or > Envelope.MaxBodyBytes)
        {
            return;
        }
        if (messages.Count == TransportLimits.WaitingUnreliable)
        {
            ArraySegment<byte> oldest = Dequeue();
            pool.Release(ref oldest);
        }
        messages.Enqueue(pool.Copy(message));
        FramedBytes += Envelope.FrameHeaderBytes + message.Count;
    }

    /// <summary>The message is valid until the next call.</summary>
    public bool TryTake(out ArraySegment<byte> message)
    {
        pool.Release(ref taken);
        message = taken = messages.Count > 0 ? Dequeue() : default;
        return message.Count > 0;
    }

    private ArraySegment<byte> Dequeue()
    {
        FramedBytes -= Envelope.FrameHeaderBytes + messages.Peek().Count;
        return messages.Dequeue();
    }
}
