namespace BattleSync.Transport;

// The way in: from the inbox to the lanes, the state stream and the fates of our own packets.
internal sealed partial class Connection
{
    /// <summary>Whether anything authentic has arrived.</summary>
    public bool HasHeard => seen.Next > 0;

    /// <summary>Opens the datagrams that have arrived. State frames go to State, and messages wait for TryTakeMessage.</summary>
    public void Receive()
    {
        for (int left = Inbox.Claim(); left > 0; left--)
        {
            if (Inbox.Oldest.Bytes[0] == (byte)DatagramType.Reset)
            {
                TakeReset(Inbox.Oldest.Bytes);
            }
            else if (Ending == Ending.None)
            {
                Open(Inbox.Oldest);
            }
            Inbox.RemoveOldest();
        }
    }

    private void Open(Inbox.Arrival arrival)
    {
        ulong number = Envelope.Expand(LittleEndian.Read32(arrival.Bytes, Envelope.PacketNumberAt), seen.Next);
        int framesBytes = arrival.Size - Envelope.EmptyBytes;
        if (seen.IsFresh(number) && opener.TryOpen(number, arrival.Bytes, Envelope.HeaderBytes, framesBytes))
        {
            seen.Add(number);
            lastHeardAt = arrival.At;
            ReceiveFrames(number, arrival.Bytes, Envelope.HeaderBytes + framesBytes, arrival.At);
        }
    }

    /// <summary>A malformed frame ends the packet, which then goes unacknowledged. The frames before it stand.</summary>
    private void ReceiveFrames(ulong number, byte[] packet, int end, TimeSpan arrived)
    {
        TimeSpan ackBy = TimeSpan.MaxValue;
        bool used = true;
        for (int at = Envelope.HeaderBytes; at < end && packet[at] != (byte)FrameType.Padding;)
        {
            int roomBytes = end - at - Envelope.FrameHeaderBytes;
            if (roomBytes < 0 || LittleEndian.Read16(packet, at + 1) > roomBytes)
            {
                return;
            }
            var type = (FrameType)packet[at];
            var body = new ArraySegment<byte>(packet, at + Envelope.FrameHeaderBytes, LittleEndian.Read16(packet, at + 1));
            if (type == FrameType.State)
            {
                used &= !RefusesState && (State?.Receive(body, arrived) ?? true);
            }
            else if (!ReceiveFrame(type, body, arrived))
            {
                return;
            }
            if (type != FrameType.Ack)
            {
                ackBy = Durations.Min(ackBy, type == FrameType.Ping ? arrived : arrived + TransportLimits.AckDelay);
            }
            at = body.Offset + body.Count;
        }
        if (used || Ending != Ending.None)
        {
            acks.Record(number, arrived, ackBy);
        }
    }

    private bool ReceiveFrame(FrameType type, ArraySegment<byte> body, TimeSpan arrived)
    {
        switch (type)
        {
            case FrameType.Ack:
                return ReceiveAck(body, arrived);
            case FrameType.Events:
                return events.Receive(body);
            case FrameType.Repeat:
                return events.ReceiveRepeat(body);
            case FrameType.Bulk:
                return bulk.Receive(body);
            case FrameType.Unreliable:
                unreliableIn.Add(body);
                return true;
            case FrameType.Goodbye when Ending == Ending.None:
                (Ending, GoodbyeReason) = (Ending.Goodbye, [.. body]);
                return true;
            case FrameType.PathChallenge or FrameType.PathResponse when body.Count != Envelope.PathTokenBytes:
                return false;
            case FrameType.PathChallenge:
                Buffer.BlockCopy(body.Array!, body.Offset, pathToken, 0, body.Count);
                owesPathResponse = true;
                return true;
            default:
                return true;
        }
    }

    private bool ReceiveAck(ArraySegment<byte> body, TimeSpan arrived)
    {
        if (body.Count < AckWriter.FixedBytes)
        {
            return false;
        }
        byte[] packet = body.Array!;
        ulong highest = Envelope.Expand(LittleEndian.Read32(packet, body.Offset + AckWriter.HighestAt), sent.Next);
        if (highest >= sent.Next)
        {
            return false;
        }
        if (sent.TimeFirstAck(highest) is { } sentAt)
        {
            Follower?.NoteAck();
            TimeSpan peerSent = peerClock.Unwrap(LittleEndian.Read32(packet, body.Offset + AckWriter.ClockAt), arrived);
            TimeSpan held = Clock.Micros(LittleEndian.Read32(packet, body.Offset + AckWriter.HeldAt));
            roundTrip.Observe(Durations.Max(arrived - sentAt - held, TimeSpan.Zero));
            pacer.Path.ObserveDelay(peerClock.Observe(sentAt, peerSent - held, peerSent, arrived));
        }
        sent.Acknowledge(highest, packet, body.Offset + AckWriter.FixedBytes, body.Count - AckWriter.FixedBytes);
        return true;
    }

    private void OnFate(SentPacket packet, bool delivered)
    {
        pacer.Path.ObserveFate(packet.WireBytes, delivered);
        repeater.ObserveFate(delivered);
        CountFate(packet.WireBytes, delivered);
    }

    private void OnVerdict(SentPacket packet, bool delivered)
    {
        if ((packet.Cargo & Cargo.Segments) != 0)
        {
            events.Sender.Settle(packet.Number, delivered);
            bulk.Sender.Settle(packet.Number, delivered);
        }
        packet.State?.Settle(packet.Number, delivered);
        pingLost |= (packet.Cargo & Cargo.Ping) != 0 && !delivered;
        if ((packet.Cargo & Cargo.Goodbye) != 0 && delivered)
        {
            End(Ending.Closed);
        }
    }
}
