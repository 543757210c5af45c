namespace BattleSync.Transport;

/// <summary>Bytes that are added at one end and taken from the other, and always lie in one piece. Its user bounds it.</summary>
internal sealed class ByteQueue
{
    /// <summary>The largest buffer that Trim keeps.</summary>
    private const int KeptBytes = 64 << 10;

    private byte[] buffer = [];
    private int start;

    public int Count { get; private set; }

    public byte this[int index] => buffer[start + index];

    public void Add(byte value)
    {
        MakeRoom(1);
        buffer[start + Count++] = value;
    }

    public void Add(byte[] source, int offset, int count)
    {
        MakeRoom(count);
        Buffer.BlockCopy(source, offset, buffer, start + Count, count);
        Count += count;
    }

    /// <summary>What it returns is valid until the next Add.</summary>
    public ArraySegment<byte> Take(int count)
    {
        var taken = new ArraySegment<byte>(buffer, start, count);
        start += count;
        Count -= count;
        return taken;
    }

    /// <summary>Lets go of a large buffer once it is empty.</summary>
    public void Trim()
    {
        if (Count == 0 && buffer.Length > KeptBytes)
        {
            (buffer, start) = ([], 0);
        }
    }

    private void MakeRoom(int count)
    {
        if (start + Count + count <= buffer.Length)
        {
            return;
        }
        // Half of the content's size is left free, so that moving it costs little for each byte added.
        int neededBytes = Count + Count / 2 + count;
        byte[] target = neededBytes <= buffer.Length ? buffer : new byte[Math.Max(neededBytes, 2 * buffer.Length)];
        Buffer.BlockCopy(buffer, start, target, 0, Count);
        (buffer, start) = (target, 0);
    }
}
