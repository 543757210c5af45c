using System.Diagnostics;
using BattleSync.Crypto;
using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

internal static class ConnectionTests
{
    [Test]
    private static void MessagesSurviveADreadfulPathAndAFitfulReader()
    {
        var pair = new VirtualPair(0.25);
        pair.Up.JitterS = pair.Down.JitterS = 0.08;
        var random = new Random(1);
        var expected = new Queue<byte[]>();
        for (int i = 0; i < 300; i++)
        {
            byte[] message = new byte[random.Next(1 << random.Next(17))];
            random.NextBytes(message);
            expected.Enqueue(message);
            pair.Near.Send(Lane.Events, message);
        }
        for (int turn = 0; turn < 20 && expected.Count > 0; turn++)
        {
            pair.Run(15);
            while (pair.Far.TryTakeMessage(Lane.Events, out var message))
            {
                Check.That(message.SequenceEqual(expected.Dequeue()));
            }
        }
        Check.Equal(0, expected.Count, "the messages missing");
    }

    [Test]
    private static void AClosedWindowIsProbedWhenItsOpeningIsLost()
    {
        var pair = new VirtualPair();
        pair.Near.Send(Lane.Bulk, new byte[1 << 20]);
        pair.Run(5);
        Check.That(pair.Near.Backlog(Lane.Bulk) > 0 && !pair.Far.TryTakeMessage(Lane.Bulk, out _));
        pair.Down.Loss = 1;
        pair.Run(0.2);
        pair.Down.Loss = 0;
        bool came = false;
        pair.Run(4, () => came |= pair.Far.TryTakeMessage(Lane.Bulk, out _));
        Check.That(came);
    }

    [Test]
    private static void SequenceNumbersWrap()
    {
        var (pool, now) = (new PiecePool(), Clock.Now);
        var (from, to) = (new ReliableLane(FrameType.Bulk, pool, uint.MaxValue - 20), new ReliableLane(FrameType.Bulk, pool, uint.MaxValue - 20));
        byte[] sent = new byte[100_000];
        new Random(1).NextBytes(sent);
        from.Write(sent);
        for (int round = 0; round < 3; round++, now += TransportLimits.FlushInterval)
        {
            Pass(from, to, now);
            Pass(to, from, now);
        }
        Check.That(to.TryRead(out var got) && got.SequenceEqual(sent) && !from.Sender.IsBusy);
    }

    [Test]
    private static void ReplayWindowTakesEachNumberOnce()
    {
        var (window, seen, random) = (new ReplayWindow(), new HashSet<ulong>(), new Random(1));
        for (int i = 0; i < 50_000; i++)
        {
            ulong number = (ulong)Math.Max((long)window.Next + random.Next(-1100, i % 1000 == 0 ? 3000 : 20), 0);
            Check.Equal(number + 1024 >= window.Next && !seen.Contains(number), window.IsFresh(number));
            if (window.IsFresh(number))
            {
                window.Add(number);
                seen.Add(number);
            }
        }
        Check.Equal((1UL << 32) + 2, Envelope.Expand(2, uint.MaxValue));
        Check.Equal(uint.MaxValue, Envelope.Expand(uint.MaxValue, (1UL << 32) + 2));
        Check.Equal(uint.MaxValue, Envelope.Expand(uint.MaxValue, 0));
    }

    /// <summary>It runs past the 72 minutes after which the microseconds in an ack wrap.</summary>
    [Test]
    private static void AnIdleLinkLivesAndKeepsTime()
    {
        var pair = new VirtualPair(0.02);
        TimeSpan farEpoch = pair.Now - VirtualPair.FarClockLead;
        pair.Near.Relax(TransportLimits.DefaultTimeout);
        pair.Far.Relax(TransportLimits.DefaultTimeout);
        foreach (int seconds in new[] { 10, 4400 })
        {
            pair.Run(seconds);
            Check.Equal(Ending.None, pair.Near.Ending);
            Check.That((pair.Near.PeerClockOffset.At(pair.Now) + farEpoch).Duration().TotalMilliseconds < 5, "knowing the far clock");
        }
        Check.That(pair.Up.Datagrams < 4410, $"making do with {pair.Up.Datagrams} datagrams");
    }

    [Test]
    private static void SilenceIsATimeout()
    {
        var pair = new VirtualPair(loss: 1);
        pair.Run(4.9);
        Check.Equal(Ending.None, pair.Near.Ending);
        pair.Run(0.2);
        Check.Equal(Ending.Timeout, pair.Near.Ending);
    }

    [Test]
    private static void GoodbyeFollowsTheLastEvent()
    {
        var pair = new VirtualPair(0.1);
        pair.Near.Send(Lane.Events, new byte[50_000]);
        pair.Near.Close();
        pair.Near.Send(Lane.Events, [1]);
        pair.Run(3);
        Check.Equal((Ending.Closed, Ending.Goodbye), (pair.Near.Ending, pair.Far.Ending));
        Check.That(pair.Far.TryTakeMessage(Lane.Events, out var message) && message.Count == 50_000 && !pair.Far.TryTakeMessage(Lane.Events, out _));
    }

    [Test]
    private static void GoodbyeCrossesADreadfulLink()
    {
        int unheard = 0;
        for (int closing = 0; closing < 200; closing++)
        {
            var pair = new VirtualPair(0.15);
            pair.Up.DelayS = pair.Down.DelayS = 0.15;
            pair.Up.JitterS = pair.Down.JitterS = 0.08;
            pair.Run(1 + (closing * 0.01), () => pair.Near.Send(Lane.Events, [1])); // moves the path's chance on
            pair.Near.Close();
            pair.Run(7);
            unheard += pair.Far.Ending == Ending.Goodbye ? 0 : 1;
        }
        Check.Equal(0, unheard);
    }

    [Test]
    private static void ClosingEndsThoughNobodyAnswers()
    {
        var pair = new VirtualPair(loss: 1);
        pair.Near.Send(Lane.Events, [1]);
        pair.Near.Close();
        pair.Run(3.1);
        Check.Equal(Ending.Closed, pair.Near.Ending);
    }

    [Test]
    private static void AbandonSaysGoodbyeOnce()
    {
        var pair = new VirtualPair();
        pair.Near.Abandon();
        pair.Near.Abandon();
        pair.Run(1);
        Check.Equal((Ending.Closed, Ending.Goodbye, 1), (pair.Near.Ending, pair.Far.Ending, pair.Up.Datagrams));
    }

    [Test]
    private static void QueuesAreBounded()
    {
        var pair = new VirtualPair();
        pair.Near.Send(Lane.Unreliable, new byte[Connection.MaxUnreliableBytes + 1]);
        Check.Equal(0, pair.Near.Backlog(Lane.Unreliable));
        for (int i = 0; i < 200; i++)
        {
            pair.Near.Send(Lane.Unreliable, [(byte)i]);
        }
        pair.Run(1);
        var notes = new List<int>();
        while (pair.Far.TryTakeMessage(Lane.Unreliable, out var note))
        {
            notes.Add(note.Single());
        }
        Check.Same(Enumerable.Range(200 - TransportLimits.WaitingUnreliable, TransportLimits.WaitingUnreliable), notes);

        pair.Near.Send(Lane.Bulk, new byte[TransportLimits.BacklogBytes - 10]);
        Check.Equal(Ending.None, pair.Near.Ending);
        pair.Near.Send(Lane.Bulk, new byte[11]);
        Check.Equal(Ending.Backlog, pair.Near.Ending);
    }

    [Test]
    private static void ArrivalsAreAnnouncedWhenTheyBeginToWait()
    {
        Connection connection = new VirtualPair().Near;
        int calls = 0;
        void Arrive() => connection.Inbox.Put(new byte[100], 100, Clock.Now);
        Arrive();
        connection.Arrived = () => calls++;
        Arrive();
        Check.Equal(1, calls);
        connection.Receive();
        Enumerable.Range(0, 1000).ToList().ForEach(_ => Arrive());
        Check.Equal((2, TransportLimits.InboxDatagrams), (calls, connection.Inbox.Claim()));
    }

    [Test]
    private static void AFeedThatIsRefusedIsNotAcknowledged()
    {
        var (pair, state) = (new VirtualPair(), new CountingStream(10));
        (pair.Far.State, pair.Near.RefusesState) = (state, true);
        pair.Run(1);
        Check.Equal((10, 0), (state.Lost, state.Delivered.Count));
        (state.Left, pair.Near.RefusesState) = (10, false);
        pair.Run(1);
        Check.Equal((10, 10), (state.Lost, state.Delivered.Count));
    }

    /// <summary>Prints the microseconds that it takes to send a full state stream datagram, and to receive one.</summary>
    [Peer]
    private static void TransportCost(string[] _)
    {
        TimeSpan now = Clock.Now;
        Connection? far = null;
        var near = new Connection(VirtualPair.Keys(near: true), TransportLimits.DefaultTimeout, now, (datagram, size) => far!.Inbox.Put(datagram, size, now));
        far = new Connection(VirtualPair.Keys(near: false), TransportLimits.DefaultTimeout, now, (datagram, size) => near.Inbox.Put(datagram, size, now));
        near.SetBudget(100_000);
        var costs = new List<(double Send, double Receive)>();
        for (int round = 0; round < 40; round++)
        {
            const int Datagrams = 5000;
            var (state, sending, receiving) = (new CountingStream(Datagrams), new Stopwatch(), new Stopwatch());
            for (near.State = state; state.Left > 0; now += TransportLimits.FlushInterval)
            {
                sending.Start();
                near.Receive();
                near.Flush(now);
                sending.Stop();
                receiving.Start();
                far.Receive();
                far.Flush(now);
                receiving.Stop();
            }
            costs.Add((1000 * sending.Elapsed.TotalMilliseconds / Datagrams, 1000 * receiving.Elapsed.TotalMilliseconds / Datagrams));
        }
        var median = costs.OrderBy(cost => cost.Send + cost.Receive).ElementAt(costs.Count / 2);
        Console.WriteLine(FormattableString.Invariant($"{median.Send:F2} {median.Receive:F2}"));
    }

    private static void Pass(ReliableLane from, ReliableLane to, TimeSpan now)
    {
        Agreement keys = VirtualPair.Keys(near: true);
        using var cipher = new NoiseCipher(keys.SendKey, Envelope.MaxFramesBytes);
        using var writer = new PacketWriter(keys, now, new AckWriter(), new SentPackets((_, _) => { }, (_, _) => { }), new Pacer(now), (datagram, size) =>
        {
            int framesBytes = size - Envelope.EmptyBytes;
            Check.That(cipher.TryOpen(LittleEndian.Read32(datagram, Envelope.PacketNumberAt), datagram, Envelope.HeaderBytes, framesBytes));
            Check.That(to.Receive(new(datagram, Envelope.HeaderBytes + Envelope.FrameHeaderBytes, LittleEndian.Read16(datagram, Envelope.HeaderBytes + 1))));
        });
        from.Flush(writer, int.MaxValue, now);
        writer.Send(now);
    }
}
