using System.Text;
using BattleSync.Transport;
using BattleSync.Wire;

namespace BattleSync.Links;

// Reliable mod messages leave at rates a little below the server's limits.
internal abstract partial class Link
{
    protected const int MostModBytesPerS = 30 << 10;

    private const int ModMessagesPerS = 180, MaxWaitingModBytes = 512 << 10, MaxWaitingModMessages = 1024;

    private readonly Queue<(byte[] Encoded, int SizeBytes, Undelivered Failure)> waitingModMessages = new();
    private int waitingModBytes;
    private uint sentModMessages;
    private TimeSpan modMessagesPaidAt = TimeSpan.FromDays(-1);

    /// <summary>Counts the reliable mod messages that have come, as the server does.</summary>
    protected long ModMessages { get; set; }

    protected int ModBytesPerS { get; set; } = MostModBytesPerS;

    /// <summary>So much unused time may be made up for at once.</summary>
    protected abstract TimeSpan ModBurst { get; }

    private TimeSpan NextModMessageAt => waitingModMessages.Count > 0 ? modMessagesPaidAt : TimeSpan.MaxValue;

    /// <summary>Returns the most that a mod message takes, as the server reckons it.</summary>
    public static int SizeOf(Wire.ModMessage message) => 24 + Encoding.UTF8.GetByteCount(message.Channel) + message.Payload.Length + 5 * message.Agents.Length;

    /// <summary>Returns false if there is no link to send it on, or no room for it to wait. It needs no gate.</summary>
    public bool SendModMessage(Wire.ModMessage message)
    {
        if (string.IsNullOrEmpty(message.Channel))
        {
            throw new ArgumentException("a message needs a channel, such as your mod's name");
        }
        int sizeBytes = SizeOf(message);
        if (message.Unreliable && sizeBytes > Limits.MaxUnreliableBytes)
        {
            throw new ArgumentException($"the message takes {sizeBytes} bytes; an unreliable one may take {Limits.MaxUnreliableBytes}");
        }
        lock (Gate)
        {
            if (message.Unreliable)
            {
                Send(message with { Tag = 0 }, Lane.Unreliable);
                return Failure is null;
            }
            message.Tag = message.Tag == 0 ? sentModMessages + 1 : message.Tag;
            byte[] encoded = Encode(message);
            if (Failure is not null || waitingModBytes + sizeBytes > MaxWaitingModBytes || waitingModMessages.Count == MaxWaitingModMessages)
            {
                return false;
            }
            waitingModMessages.Enqueue((encoded, sizeBytes, new Undelivered { Channel = message.Channel, Player = message.Player, Reason = Reasons.Interrupted, Tag = message.Tag }));
            (waitingModBytes, sentModMessages) = (waitingModBytes + sizeBytes, sentModMessages + 1);
            ReleaseModMessages(Clock.Now);
            FlushSoon(Clock.Now);
            return true;
        }
    }

    /// <summary>Sends those that are due, or all.</summary>
    protected void ReleaseModMessages(TimeSpan now, bool all = false)
    {
        while (waitingModMessages.Count > 0 && (all || modMessagesPaidAt <= now))
        {
            var (encoded, sizeBytes, _) = waitingModMessages.Dequeue();
            waitingModBytes -= sizeBytes;
            modMessagesPaidAt = Durations.Max(modMessagesPaidAt, now - ModBurst) + Clock.Seconds(Math.Max((double)sizeBytes / ModBytesPerS, 1.0 / ModMessagesPerS));
            outbox.Add((Lane.Events, encoded));
        }
    }

    /// <summary>Tells of those that a break has left waiting.</summary>
    private void FailModMessages()
    {
        for (waitingModBytes = 0; waitingModMessages.Count > 0;)
        {
            Notices.Push(new Heard(waitingModMessages.Dequeue().Failure));
        }
    }
}
