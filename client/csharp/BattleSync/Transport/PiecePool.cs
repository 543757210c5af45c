namespace BattleSync.Transport;

/// <summary>Reuses the buffers of segments and unreliable messages. It holds no more than were ever out at once.</summary>
internal sealed class PiecePool
{
    private readonly Stack<byte[]> spare = new();

    /// <summary>Copies what fits a frame to the start of a buffer.</summary>
    public ArraySegment<byte> Copy(ArraySegment<byte> source)
    {
        byte[] buffer = spare.Count > 0 ? spare.Pop() : new byte[Envelope.MaxBodyBytes];
        Buffer.BlockCopy(source.Array!, source.Offset, buffer, 0, source.Count);
        return new(buffer, 0, source.Count);
    }

    /// <summary>Takes back a copy, if there is one, and clears the reference to it.</summary>
    public void Release(ref ArraySegment<byte> piece)
    {
        if (piece.Array is { } buffer)
        {
            spare.Push(buffer);
        }
        piece = default;
    }
}
