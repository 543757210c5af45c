namespace BattleSync.Transport;

// Staying alive, and the ways to end.
internal sealed partial class Connection
{
    private readonly TimeSpan timeout;
    private TimeSpan lastHeardAt, pingInterval = TransportLimits.PingAfter;
    private Closing closing;
    private byte[] resetToken = [];
    private TimeSpan closingStageBeganAt, goodbyeDueAt;
    private bool pingLost, finished;

    /// <summary>Is raised once, when it has sent its last datagram.</summary>
    public event Action? Finished;

    private enum Closing { No, Asked, Draining, SayingGoodbye }

    /// <summary>Once it is set, the owner should take what is left and Flush once more, which answers a goodbye.</summary>
    public Ending Ending { get; private set; }

    /// <summary>What the server gave with its goodbye. Otherwise it is empty.</summary>
    public byte[] GoodbyeReason { get; private set; } = [];

    /// <summary>It hurries in the last two fifths of the timeout. On a slow path, waiting to learn each ping's fate leaves too few tries.</summary>
    private TimeSpan PingDueAt =>
        Durations.Min(writer.LastSentAt + pingInterval, Durations.Max(lastHeardAt + timeout.Times(0.6), writer.LastSentAt + timeout.Times(0.025)));

    /// <summary>Lets a link that is often idle ping up to half as often, as far as both ends' timeouts leave time to repeat a lost ping.</summary>
    public void Relax(TimeSpan peerTimeout) =>
        pingInterval = Durations.Max(Durations.Min(Durations.Min(peerTimeout, timeout).Times(0.4), TransportLimits.PingAfter.Times(2)), TransportLimits.PingAfter);

    /// <summary>Delivers the queued events and then a goodbye, within six seconds, or three on a dead path. The owner goes on with Receive and Flush until Ending is set.</summary>
    public void Close()
    {
        if (closing == Closing.No)
        {
            closing = Closing.Asked;
        }
    }

    /// <summary>Ends it at once, with one goodbye that may be lost.</summary>
    public void Abandon()
    {
        End(Ending.Closed);
        Finish(Clock.Now);
    }

    /// <summary>Ends it at once, without a word.</summary>
    public void Drop()
    {
        End(Ending.Timeout);
        Finish(Clock.Now);
    }

    /// <summary>Lets a reset with that token end the connection.</summary>
    public void ExpectReset(byte[] token) => resetToken = token;

    /// <summary>Takes the same time wherever a forged token differs.</summary>
    private void TakeReset(byte[] datagram)
    {
        int difference = resetToken.Length ^ Envelope.ResetTokenBytes;
        for (int i = 0; i < Math.Min(resetToken.Length, Envelope.ResetTokenBytes); i++)
        {
            difference |= resetToken[i] ^ datagram[Envelope.ResetTokenAt + i];
        }
        if (difference == 0)
        {
            End(closing == Closing.No ? Ending.Reset : Ending.Closed);
        }
    }

    private void End(Ending why)
    {
        if (Ending == Ending.None)
        {
            Ending = why;
        }
    }

    private void CheckDeadlines(TimeSpan now)
    {
        if (now - lastHeardAt >= timeout)
        {
            End(Ending.Timeout);
        }
        if (closing == Closing.Asked)
        {
            (closing, closingStageBeganAt) = (Closing.Draining, now);
        }
        TimeSpan waited = now - closingStageBeganAt;
        bool drainIsOver = waited > TransportLimits.Drain || Durations.Min(waited, now - lastHeardAt) > TransportLimits.DrainSilence;
        if (Ending == Ending.None && closing == Closing.Draining && (events.Sender.AllDelivered || drainIsOver))
        {
            (closing, closingStageBeganAt, goodbyeDueAt) = (Closing.SayingGoodbye, now, now);
        }
        if (closing == Closing.SayingGoodbye && now - closingStageBeganAt > TransportLimits.Goodbye)
        {
            End(Ending.Closed);
        }
    }

    /// <summary>Says the last word, if the server is owed one.</summary>
    private void Finish(TimeSpan now)
    {
        if (finished)
        {
            return;
        }
        finished = true;
        if (Ending == Ending.Goodbye)
        {
            // Twice, since nobody will be here to answer a repeat.
            for (int i = 0; i < 2 && acks.HasRecorded; i++)
            {
                writer.AddAck(now);
                writer.Send(now);
            }
        }
        else if (Ending is not (Ending.Timeout or Ending.Reset) && closing != Closing.SayingGoodbye)
        {
            writer.AddFrame(FrameType.Goodbye, 0, Cargo.NeedsAck, now);
            writer.Send(now);
        }
        writer.Dispose();
        opener.Dispose();
        Finished?.Invoke();
    }
}
