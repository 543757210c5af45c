namespace BattleSync.Transport;

/// <summary>What a packet carried, of the things whose fate matters.</summary>
[Flags]
internal enum Cargo { None = 0, NeedsAck = 1, Segments = 2, Ping = 4, Goodbye = 8 }

internal readonly record struct SentPacket(ulong Number, TimeSpan At, int WireBytes, Cargo Cargo, IStateStream? State);

/// <summary>Remembers sent packets, and says twice of each that needs an ack whether it was delivered.</summary>
/// <param name="verdict">Comes as soon as a loss is likely, so that the cargo can go again.</param>
/// <param name="fate">Is final. A packet that was given up on may only have a late ack, which is no loss.</param>
internal sealed class SentPackets(Action<SentPacket, bool> verdict, Action<SentPacket, bool> fate)
{
    /// <summary>A record outlives its verdict, so that a late ack can still correct the round-trip time and the loss.</summary>
    private static readonly TimeSpan KeepFor = TimeSpan.FromSeconds(2);

    private readonly Entry[] ring = new Entry[TransportLimits.UnsettledPackets];
    private ulong first;
    private TimeSpan newestAckedSentAt;

    /// <summary>The number of the next packet.</summary>
    public ulong Next { get; private set; }

    /// <summary>How many verdicts are still to come.</summary>
    public int Awaited { get; private set; }

    public void Add(TimeSpan now, int wireBytes, Cargo cargo, IStateStream? state)
    {
        if (Next - first == TransportLimits.UnsettledPackets)
        {
            Settle(first, delivered: false);
            ForgetFirst();
        }
        EntryOf(Next) = new Entry { Packet = new(Next, now, wireBytes, cargo, state) };
        Next++;
        Awaited += cargo == Cargo.None ? 0 : 1;
    }

    /// <summary>Takes the highest number of an ack, before Acknowledge. Returns when that packet was sent, if the ack is its first.</summary>
    public TimeSpan? TimeFirstAck(ulong highest)
    {
        if (highest < first || EntryOf(highest).Acked)
        {
            return null;
        }
        TimeSpan sentAt = EntryOf(highest).Packet.At;
        newestAckedSentAt = Durations.Max(newestAckedSentAt, sentAt);
        return sentAt;
    }

    /// <summary>The highest number must be below Next.</summary>
    public void Acknowledge(ulong highest, byte[] buffer, int maskAt, int maskBytes)
    {
        for (ulong number = Math.Max(first, highest - Math.Min(highest, 8 * (ulong)maskBytes)); number <= highest; number++)
        {
            int back = (int)(highest - number) - 1;
            if (back < 0 || ((buffer[maskAt + back / 8] >> (back % 8)) & 1) != 0)
            {
                Settle(number, delivered: true);
            }
        }
    }

    /// <summary>Gives up on a packet when one sent well after it has been acknowledged, or when its own ack is overdue.</summary>
    public void DetectLosses(TimeSpan now, RoundTripEstimate roundTrip)
    {
        TimeSpan overtakenIfSentBy = newestAckedSentAt - roundTrip.ReorderWindow;
        TimeSpan lostIfSentBy = Durations.Max(overtakenIfSentBy, now - roundTrip.AckTimeout);
        for (ulong number = first; number < Next; number++)
        {
            TimeSpan sentAt = EntryOf(number).Packet.At;
            if (!EntryOf(number).Settled && sentAt > lostIfSentBy)
            {
                return;
            }
            Settle(number, delivered: false);
            if (number == first && (EntryOf(number).Acked || sentAt <= overtakenIfSentBy || now - sentAt > KeepFor))
            {
                ForgetFirst();
            }
        }
    }

    private ref Entry EntryOf(ulong number) => ref ring[number % TransportLimits.UnsettledPackets];

    /// <summary>Drops the oldest record, which must be settled.</summary>
    private void ForgetFirst()
    {
        ref Entry entry = ref EntryOf(first);
        if (!entry.Acked && entry.Packet.Cargo != Cargo.None)
        {
            fate(entry.Packet, false);
        }
        first++;
    }

    private void Settle(ulong number, bool delivered)
    {
        ref Entry entry = ref EntryOf(number);
        if (delivered && !entry.Acked && entry.Packet.Cargo != Cargo.None)
        {
            fate(entry.Packet, true);
        }
        entry.Acked |= delivered;
        if (entry.Settled)
        {
            return;
        }
        entry.Settled = true;
        if (entry.Packet.Cargo != Cargo.None)
        {
            Awaited--;
            verdict(entry.Packet, delivered);
        }
    }

    private struct Entry
    {
        public SentPacket Packet;
        public bool Settled, Acked;
    }
}
