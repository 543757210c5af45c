namespace BattleSync.Transport;

// The way out: what is sent, in what order, and when.
internal sealed partial class Connection
{
    /// <summary>A ping is padded, so that from a new address it earns a path challenge.</summary>
    private static readonly ArraySegment<byte> PingBody = new(new byte[Envelope.PathTokenBytes]);

    private readonly byte[] pathToken = new byte[Envelope.PathTokenBytes];
    private bool owesPathResponse;

    /// <summary>Sends what is due and what the budget allows, and notices timeouts. Call Receive first, or waiting acks are taken for lost.</summary>
    public void Flush(TimeSpan now)
    {
        if (finished)
        {
            return;
        }
        sent.DetectLosses(now, roundTrip);
        CheckDeadlines(now);
        if (Ending != Ending.None)
        {
            Finish(now);
            return;
        }
        bool hasMoved = Follower?.Follow(now, roundTrip.Smooth, sent.Awaited > 0 || pingLost) == true;
        if (hasMoved)
        {
            peerClock.ChangePath();
        }
        pacer.Refill(now, roundTrip.Smooth);
        events.Sender.Review(now, roundTrip.AckTimeout);
        bulk.Sender.Review(now, roundTrip.AckTimeout);
        FlushData(now);
        FlushControl(now, hasMoved);
        writer.Send(now);
    }

    /// <summary>Returns when Flush is next needed, if nothing is received or sent before. The state stream's needs are its owner's to know.</summary>
    public TimeSpan NextFlush(TimeSpan now)
    {
        if (Ending != Ending.None)
        {
            return now;
        }
        if (closing != Closing.No || events.IsUrgent || bulk.IsUrgent || unreliableOut.FramedBytes > 0 || owesPathResponse)
        {
            return now + TransportLimits.FlushInterval;
        }
        TimeSpan next = Durations.Min(Durations.Min(PingDueAt, lastHeardAt + timeout), acks.DueAt);
        if (repeater.HasWaiting)
        {
            next = Durations.Min(next, now + roundTrip.Tick);
        }
        bool waiting = sent.Awaited > 0 || events.Sender.IsBusy || bulk.Sender.IsBusy;
        return waiting ? Durations.Min(next, now + roundTrip.AckTimeout.Times(0.5)) : next;
    }

    private void FlushData(TimeSpan now)
    {
        IStateStream? state = closing == Closing.No ? State : null;
        int wantState = state?.Wanted() ?? 0;
        int unreliableBytes = Math.Min(unreliableOut.FramedBytes, pacer.CreditBytes / 4);
        int repeatedBytes = repeater.Flush(events.Sender, writer, pacer.CreditBytes, now);
        var share = pacer.Share(events.Sender.WantedBytes + unreliableBytes + repeatedBytes, wantState, bulk.Sender.WantedBytes);

        // Only a connection that works in ticks is in such a hurry as to repeat.
        events.Flush(writer, share.Events - unreliableBytes - repeatedBytes, now, roundTrip.Tick > TimeSpan.Zero ? repeater : null);
        while (unreliableBytes > 0 && unreliableOut.TryTake(out ArraySegment<byte> message))
        {
            writer.AddFrame(FrameType.Unreliable, message, Cargo.NeedsAck, now);
            unreliableBytes -= Envelope.FrameHeaderBytes + message.Count;
        }
        bulk.Flush(writer, share.Bulk, now, fillsSegments: pacer.Path.Transfer != Transfer.None);
        if (state is not null && wantState > 0 && share.State > 0)
        {
            state.Allow(share.State);
            while (writer.TryAddState(state, now))
            {
            }
        }
    }

    private void FlushControl(TimeSpan now, bool hasMoved)
    {
        if (owesPathResponse)
        {
            writer.AddFrame(FrameType.PathResponse, new ArraySegment<byte>(pathToken), Cargo.NeedsAck, now);
        }
        if (closing == Closing.SayingGoodbye && now >= goodbyeDueAt)
        {
            writer.AddFrame(FrameType.Goodbye, 0, Cargo.Goodbye, now);
            goodbyeDueAt = now + TransportLimits.GoodbyeEvery;
        }
        if (now >= acks.DueAt)
        {
            writer.Begin(now);
        }
        bool idle = !writer.IsOpen && now >= PingDueAt;
        if (idle || hasMoved || (pingLost && now - lastHeardAt >= TransportLimits.PingAfter))
        {
            writer.AddFrame(FrameType.Ping, PingBody, Cargo.Ping, now);
        }
        owesPathResponse = pingLost = false;
    }
}
