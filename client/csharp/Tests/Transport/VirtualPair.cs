using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

/// <summary>Two connections that face each other on virtual time, over a seeded bad path. The far one stands in for the server.</summary>
internal sealed class VirtualPair
{
    private static readonly TimeSpan Tick = TimeSpan.FromMilliseconds(10);

    public VirtualPair(double loss = 0)
    {
        (Up, Down) = (new(this, 1) { Loss = loss }, new(this, 2) { Loss = loss });
        Near = new(Keys(near: true), TransportLimits.DefaultTimeout, Now, Up.Offer);
        Far = new(Keys(near: false), TransportLimits.DefaultTimeout, Now - FarClockLead, Down.Offer);
    }

    /// <summary>The far clock started this much earlier.</summary>
    public static TimeSpan FarClockLead { get; } = TimeSpan.FromMilliseconds(300);

    public TimeSpan Now { get; private set; } = TimeSpan.FromHours(1);

    public Connection Near { get; }

    public Connection Far { get; }

    public Direction Up { get; }

    public Direction Down { get; }

    public static Agreement Keys(bool near)
    {
        byte[] up = [.. Enumerable.Repeat((byte)1, 32)], down = [.. Enumerable.Repeat((byte)2, 32)];
        return new(7, new ServerKey(new byte[32]), near ? up : down, near ? down : up, new byte[32]);
    }

    /// <summary>Returns the kbit/s that the near end sent meanwhile.</summary>
    public double Run(double seconds, Action? eachTick = null)
    {
        long before = Up.WireBytes;
        for (TimeSpan end = Now + Clock.Seconds(seconds); Now < end;)
        {
            Now += Tick;
            Up.Deliver(Far);
            Down.Deliver(Near);
            eachTick?.Invoke();
            Near.Flush(Now);
            Far.Flush(Now);
        }
        return (Up.WireBytes - before) / seconds / Pacer.BytesPerKilobit;
    }

    internal sealed class Direction(VirtualPair pair, int seed)
    {
        private readonly Random random = new(seed);
        private readonly List<(TimeSpan Due, byte[] Datagram)> underway = [];
        private TimeSpan freeAt;

        public double Loss { get; set; }

        public double DelayS { get; set; } = 0.05;

        public double JitterS { get; set; } = 0.01;

        public double RateKbps { get; set; } = double.PositiveInfinity;

        public double QueueS { get; set; } = 0.3;

        public long WireBytes { get; private set; }

        public int Datagrams { get; private set; }

        public void Offer(byte[] datagram, int size)
        {
            WireBytes += size + Envelope.UdpHeaderBytes;
            Datagrams++;
            if ((freeAt - pair.Now).TotalSeconds > QueueS)
            {
                return;
            }
            freeAt = Durations.Max(freeAt, pair.Now) + Clock.Seconds((size + Envelope.UdpHeaderBytes) / (RateKbps * Pacer.BytesPerKilobit));
            if (random.NextDouble() >= Loss)
            {
                byte[] copy = new byte[size];
                Array.Copy(datagram, copy, size);
                underway.Add((freeAt + Clock.Seconds(DelayS + JitterS * random.NextDouble()), copy));
            }
        }

        public void Deliver(Connection to)
        {
            foreach (var (due, datagram) in underway.Where(item => item.Due <= pair.Now).OrderBy(item => item.Due))
            {
                to.Inbox.Put(datagram, datagram.Length, due);
            }
            underway.RemoveAll(item => item.Due <= pair.Now);
            to.Receive();
        }
    }
}
