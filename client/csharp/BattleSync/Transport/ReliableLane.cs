namespace BattleSync.Transport;

/// <summary>
/// Messages over one KCP conversation, which is a stream of bytes: each message follows its length, as a varint.
/// Small messages thus share a segment, and large ones never meet KCP's limits on fragments.
/// </summary>
internal sealed class ReliableLane(FrameType frame, PiecePool pool, uint firstSequence = 0)
{
    private const int MaxPrefixBytes = 5;
    private const int HalfWindow = TransportLimits.KcpWindowSegments / 2;

    private readonly KcpReceiver receiver = new(pool, firstSequence);

    /// <summary>It grows with the bytes that arrive, never with a length that the server declares.</summary>
    private readonly ByteQueue unread = new();
    private int toldWindow = TransportLimits.KcpWindowSegments;
    private bool windowAsked;
    private uint lastTimestampMs;
    private TimeSpan nextLoneControlAt;

    public KcpSender Sender { get; } = new(pool, firstSequence);

    /// <summary>Whether the server has declared a message that is too large. Nothing can be read after that.</summary>
    public bool IsMisframed { get; private set; }

    /// <summary>Whether there is something to send now.</summary>
    public bool IsUrgent => Sender.WantedBytes > 0 || OwesControl;

    private bool OwesControl => receiver.OwedAcks > 0 || Sender.OwesProbe || windowAsked || (toldWindow < HalfWindow && receiver.Window >= HalfWindow);

    public void Write(byte[] message)
    {
        int length = message.Length;
        for (; length >= 0x80; length >>= 7)
        {
            Sender.Unsent.Add((byte)(length | 0x80));
        }
        Sender.Unsent.Add((byte)length);
        Sender.Unsent.Add(message, 0, message.Length);
    }

    /// <summary>The message is valid until the next call.</summary>
    public bool TryRead(out ArraySegment<byte> message)
    {
        unread.Trim();
        while (!TryCutMessage(out message))
        {
            if (IsMisframed || !receiver.TryRead(unread))
            {
                return false;
            }
        }
        return true;
    }

    /// <summary>Takes a frame's segments, and tells whether all were well formed.</summary>
    public bool Receive(ArraySegment<byte> body)
    {
        int at = body.Offset, end = at + body.Count;
        do
        {
            if (!KcpHeader.TryRead(body.Array!, at, end, out KcpHeader header) || header.Conversation != (uint)frame || !Sender.Hear(header))
            {
                return false;
            }
            if (header.Command == KcpCommand.Push)
            {
                lastTimestampMs = header.TimestampMs;
                receiver.Accept(header.Sequence, header.TimestampMs, new(body.Array!, at + KcpHeader.Bytes, header.DataBytes));
            }
            windowAsked |= header.Command == KcpCommand.AskWindow;
            at += KcpHeader.Bytes + header.DataBytes;
        }
        while (at < end);
        return true;
    }

    /// <summary>Takes a repeat frame, and tells whether it was well formed. A segment that has come already earns no second ack.</summary>
    public bool ReceiveRepeat(ArraySegment<byte> body)
    {
        int dataBytes = body.Count - Repeater.SequenceBytes;
        if (dataBytes is <= 0 or > KcpHeader.MaxDataBytes)
        {
            return false;
        }
        uint sequence = LittleEndian.Read32(body.Array!, body.Offset);
        if (receiver.Lacks(sequence))
        {
            receiver.Accept(sequence, lastTimestampMs, new(body.Array!, body.Offset + Repeater.SequenceBytes, dataBytes));
        }
        return true;
    }

    /// <summary>Sends about so many bytes of data, and any acks. A repeater is told of each segment.</summary>
    public void Flush(PacketWriter writer, int allowedBytes, TimeSpan now, Repeater? repeater = null, bool fillsSegments = false)
    {
        bool sentData = false;
        for (; allowedBytes > 0 && Sender.WantedBytes > 0; sentData = true)
        {
            writer.Begin(now);
            var (sequence, data) = Sender.Choose(fillsSegments ? Envelope.MaxBodyBytes : allowedBytes, writer.RoomBytes);
            int at = writer.AddFrame(frame, KcpHeader.Bytes + data.Count, Cargo.Segments, now);
            WriteHeader(writer.Bytes, at, KcpCommand.Push, sequence, (uint)(writer.ClockAt(now).WholeMicros() / 1000), data.Count);
            Buffer.BlockCopy(data.Array!, data.Offset, writer.Bytes, at + KcpHeader.Bytes, data.Count);
            Sender.MarkSent(sequence, writer.Number, now);
            repeater?.Plan(sequence, writer.Number, now);
            allowedBytes -= KcpHeader.Bytes + data.Count;
        }
        receiver.PruneAcks(sentData);

        // A caller that flushes for every arrival must not get a datagram of acks for each.
        if (OwesControl && (writer.IsOpen || now >= nextLoneControlAt))
        {
            nextLoneControlAt = now + TransportLimits.FlushInterval;
            FlushControl(writer, now);
        }
    }

    private void FlushControl(PacketWriter writer, TimeSpan now)
    {
        while (receiver.OwedAcks > 0)
        {
            int count = Math.Min(receiver.OwedAcks, Envelope.MaxBodyBytes / KcpHeader.Bytes);
            for (int at = writer.AddFrame(frame, count * KcpHeader.Bytes, Cargo.NeedsAck, now); count > 0; count--, at += KcpHeader.Bytes)
            {
                var (sequence, timestampMs) = receiver.TakeAck();
                WriteHeader(writer.Bytes, at, KcpCommand.Ack, sequence, timestampMs, 0);
            }
        }
        if (OwesControl)
        {
            int at = writer.AddFrame(frame, KcpHeader.Bytes, Cargo.NeedsAck, now);
            WriteHeader(writer.Bytes, at, Sender.OwesProbe ? KcpCommand.AskWindow : KcpCommand.TellWindow, 0, 0, 0);
            Sender.OwesProbe = false;
        }
    }

    /// <summary>Every segment tells the window, whatever else it does.</summary>
    private void WriteHeader(byte[] buffer, int at, KcpCommand command, uint sequence, uint timestampMs, int dataBytes)
    {
        (toldWindow, windowAsked) = (receiver.Window, false);
        new KcpHeader((uint)frame, command, toldWindow, timestampMs, sequence, receiver.Expected, dataBytes).Write(buffer, at);
    }

    private bool TryCutMessage(out ArraySegment<byte> message)
    {
        message = default;
        long length = 0;
        int prefixBytes = 0;
        for (bool more = true; more; prefixBytes++)
        {
            if (prefixBytes == unread.Count)
            {
                return false;
            }
            length |= (unread[prefixBytes] & 0x7fL) << (7 * prefixBytes);
            more = unread[prefixBytes] >= 0x80;
            if (length > TransportLimits.MessageBytes || (more && prefixBytes + 1 == MaxPrefixBytes))
            {
                IsMisframed = true;
                return false;
            }
        }
        if (unread.Count - prefixBytes < length)
        {
            return false;
        }
        unread.Take(prefixBytes);
        message = unread.Take((int)length);
        return true;
    }
}
