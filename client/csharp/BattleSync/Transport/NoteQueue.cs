namespace BattleSync.Transport;

/// <summary>Unreliable messages that wait. When too many do, the oldest gives way.</summary>
internal sealed class NoteQueue(PiecePool pool)
{
    private readonly Queue<ArraySegment<byte>> notes = new();
    private ArraySegment<byte> taken;

    /// <summary>What they would take as frames.</summary>
    public int FramedBytes { get; private set; }

    /// <summary>Queues a copy, unless it is empty or fits no frame.</summary>
    public void Add(ArraySegment<byte> note)
    {
        if (note.Count is 0 or > Envelope.MaxBodyBytes)
        {
            return;
        }
        if (notes.Count == TransportLimits.WaitingNotes)
        {
            ArraySegment<byte> oldest = Dequeue();
            pool.Release(ref oldest);
        }
        notes.Enqueue(pool.Copy(note));
        FramedBytes += Envelope.FrameHeaderBytes + note.Count;
    }

    /// <summary>The note is valid until the next call.</summary>
    public bool TryTake(out ArraySegment<byte> note)
    {
        pool.Release(ref taken);
        note = taken = notes.Count > 0 ? Dequeue() : default;
        return note.Count > 0;
    }

    private ArraySegment<byte> Dequeue()
    {
        FramedBytes -= Envelope.FrameHeaderBytes + notes.Peek().Count;
        return notes.Dequeue();
    }
}
