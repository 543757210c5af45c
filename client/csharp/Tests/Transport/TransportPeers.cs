using System.Globalization;
using System.Net;
using System.Text;
using System.Threading;
using BattleSync.Transport;

namespace BattleSync.Tests.Transport;

/// <summary>A real connection against the Go server of transport_test.go. Each takes its join string.</summary>
internal static class TransportPeers
{
    private static readonly int[] Sizes = [0, 1, 127, 128, 1145, 1146, 1147, 1148, 1149, 16383, 16384, 2 << 20, 3, 150_000, 0, 50];
    private static readonly Lane[] ReliableLanes = [Lane.Events, Lane.Bulk];

    /// <summary>Both ends send everything at once and read nothing at first, so that the windows close.</summary>
    [Peer]
    private static void TransportMessages(string[] args)
    {
        using var link = new Link(args[0], "hello for patterns");
        link.Connection.SetBudget(30_000);
        foreach (Lane lane in ReliableLanes)
        {
            Enumerable.Range(0, Sizes.Length).ToList().ForEach(index => link.Connection.Send(lane, Pattern(lane, index)));
        }
        link.RunFor(1.2);
        Check.That(link.Connection.Backlog(Lane.Events) > 1 << 20, "being held back by the window");
        int[] taken = [0, 0];
        link.RunUntil(() =>
        {
            foreach (Lane lane in ReliableLanes)
            {
                while (link.Connection.TryTakeMessage(lane, out var message))
                {
                    int index = taken[(int)lane]++;
                    Check.That(message.SequenceEqual(index < Sizes.Length ? Pattern(lane, index) : Encoding.ASCII.GetBytes("all came")), $"message {index} of {lane}");
                }
            }
            return taken.All(count => count > Sizes.Length);
        });
        link.Close();
    }

    /// <summary>After an unknown hello the server keeps its first window, of eight segments.</summary>
    [Peer]
    private static void TransportNarrowWindow(string[] args)
    {
        using var link = new Link(args[0], "plain hello");
        string[] messages = [.. Enumerable.Range(0, 100).Select(i => i % 50 == 10 ? "pause" : $"{i}".PadRight(900))];
        Array.ForEach(messages, link.Say);
        Check.Same(messages, [.. messages.Select(_ => Encoding.ASCII.GetString(link.Await()))]);
        link.Close();
    }

    [Peer]
    private static void TransportFeedsNotesAndClock(string[] args)
    {
        using var link = new Link(args[0]);
        Connection connection = link.Connection;
        var state = new CountingStream(300) { Accepts = number => number % 5 != 0 };
        connection.State = state;
        connection.SetBudget(2000);
        link.Ask("feed");
        link.RunUntil(() => state.Left == 0 && state.Unsettled == 0 && state.Accepted.Count > 150);
        Check.That(state.Lost > 0 && state.Delivered.Count > 150, $"losing some of 300 packets, but not {state.Lost},");
        Check.That(!state.Delivered.Except(Numbers(link.Ask("received"))).Any(), "believing only in packets that arrived");
        uint[] believed = Numbers(link.Ask("delivered"));
        Check.That(believed.Length > 75 && !believed.Except(state.Accepted).Any(), "acknowledging only what the feed took");
        Check.Equal(state.Accepted.Count, state.Accepted.Distinct().Count(), "the count of feed packets without repeats");

        int[] sizes = [.. Enumerable.Range(0, 50).Select(i => Connection.MaxUnreliableBytes - 23 * i)];
        Array.ForEach(sizes, size => connection.Send(Lane.Unreliable, new byte[size]));
        link.RunUntil(() => connection.Backlog(Lane.Unreliable) == 0);
        var echoed = new List<int>();
        link.RunUntil(() =>
        {
            while (connection.TryTakeMessage(Lane.Unreliable, out var note))
            {
                echoed.Add(note.Count);
            }
            return echoed.Count >= 30;
        });
        Check.Equal(echoed.Count, echoed.Intersect(sizes).Count(), "the count of whole notes without repeats");

        long epochMicros = long.Parse(Encoding.ASCII.GetString(link.Ask("epoch")), CultureInfo.InvariantCulture);
        DateTimeOffset epoch = DateTimeOffset.FromUnixTimeSeconds(0) + Clock.Micros(epochMicros);
        link.RunUntil(() => (DateTimeOffset.UtcNow - epoch - Clock.Now - connection.PeerClockOffset.At(Clock.Now)).Duration().TotalMilliseconds < 10);
        Check.That(connection.RoundTrip.TotalMilliseconds >= 29, $"a round trip of {connection.RoundTrip}");
        link.Close();
    }

    [Peer]
    private static void TransportEndings(string[] args)
    {
        string unpinned = args[0].Split('#')[0];
        var wrong = Check.Throws<DialException>(() => new Link(unpinned + "#" + new string('a', 24)).Dispose());
        Check.That(wrong.Ending == Ending.WrongServer && wrong.Message.Contains(JoinString.Parse(args[0]).Fingerprint!), wrong.Message);

        var refusal = Check.Throws<DialException>(() => new Link(args[0], "refuse").Dispose());
        Check.Equal((Ending.Goodbye, "full"), (refusal.Ending, Encoding.ASCII.GetString(refusal.GoodbyeReason)));

        using var left = new Link(unpinned);
        left.Say("leave");
        left.RunUntil(() => left.Connection.Ending != Ending.None);
        Check.Equal((Ending.Goodbye, "farewell"), (left.Connection.Ending, Encoding.ASCII.GetString(left.Connection.GoodbyeReason)));
        Check.Equal("last words", Encoding.ASCII.GetString(left.Await()));

        // It is not flushed again, so only the second connection from this socket says goodbye.
        using var flooded = new Link(args[0]);
        flooded.Say("oversize");
        flooded.RunUntil(() => !flooded.Connection.TryTakeMessage(Lane.Events, out _) && flooded.Connection.Ending == Ending.Protocol);
        flooded.Redial();
        flooded.Close();
    }

    [Peer]
    private static void TransportNewAddress(string[] args)
    {
        using var link = new Link(args[0]);
        foreach (string address in new[] { "127.0.0.2", "127.0.0.3" })
        {
            link.Ask("move");
            Check.Equal(address, Encoding.ASCII.GetString(link.Ask("address")));
        }
        link.Close();
    }

    [Peer]
    private static void TransportWrongVersion(string[] args)
    {
        var failure = Check.Throws<DialException>(() => new Link(args[0]).Dispose());
        Check.That(failure.Ending == Ending.WrongVersion && failure.Message.Contains("1 to 1"), failure.Message);
    }

    /// <summary>Counts on all threads, through state stream packets both ways and then idle pings. Only .NET can count.</summary>
    [Peer]
    private static void TransportAllocations(string[] args)
    {
        using var link = new Link(args[0]);
        var state = new CountingStream(0);
        link.Connection.State = state;
        link.Connection.SetBudget(4000);
#if NET
        // The first rounds warm it up, and the runtime allocates a little as it recompiles.
        for (long round = 1, allocatedBytes = -1; allocatedBytes != 0; round++)
        {
            Check.That(round <= 6, $"warming up, with {allocatedBytes} bytes in the last round,");
            link.Ask("feed");
            (state.Left, int delivered, int accepted) = (300, state.Delivered.Count, state.Accepted.Count);
            long before = GC.GetTotalAllocatedBytes(precise: true);
            link.RunFor(3);
            allocatedBytes = GC.GetTotalAllocatedBytes(precise: true) - before;
            Check.That(state.Delivered.Count > delivered + 50 && state.Accepted.Count > accepted + 50, "having traffic to count");
        }
#endif
        link.Close();
    }

    private static byte[] Pattern(Lane lane, int index)
    {
        byte[] message = new byte[Sizes[index]];
        for (int i = 0; i < message.Length; i++)
        {
            message[i] = (byte)(i * 31 + (i >> 8) + index + 100 * (int)lane);
        }
        return message;
    }

    private static uint[] Numbers(byte[] list) => [.. Enumerable.Range(0, list.Length / 4).Select(i => LittleEndian.Read32(list, 4 * i))];

    /// <summary>Drives a connection as a link thread does: it wakes only for arrivals and for NextFlush.</summary>
    private sealed class Link : IDisposable
    {
        private static readonly TimeSpan Patience = TimeSpan.FromSeconds(90);

        private readonly AutoResetEvent arrived = new(false);
        private readonly JoinString join;
        private readonly IPEndPoint server;
        private readonly Endpoint endpoint;

        public Link(string joinString, string hello = "hello")
        {
            join = JoinString.Parse(joinString);
            server = join.Resolve()[0];
            endpoint = new Endpoint([server], TimeSpan.Zero);
            Connection = Dial(hello);
        }

        public Connection Connection { get; private set; }

        public void Redial() => Connection = Dial("hello");

        public void Say(string text) => Connection.Send(Lane.Events, Encoding.ASCII.GetBytes(text));

        public byte[] Await()
        {
            ArraySegment<byte> message = default;
            RunUntil(() => Connection.TryTakeMessage(Lane.Events, out message));
            return [.. message];
        }

        public byte[] Ask(string order)
        {
            Say(order);
            return Await();
        }

        public void RunUntil(Func<bool> done)
        {
            for (TimeSpan deadline = Clock.Now + Patience; !done(); Step(deadline))
            {
                Check.That(Connection.Ending == Ending.None && Clock.Now < deadline, $"waiting, with the ending {Connection.Ending},");
            }
        }

        public void RunFor(double seconds)
        {
            for (TimeSpan end = Clock.Now + Clock.Seconds(seconds); Clock.Now < end;)
            {
                Step(end);
            }
        }

        public void Close()
        {
            Connection.Close();
            RunUntil(() => Connection.Ending == Ending.Closed);
        }

        public void Dispose()
        {
            endpoint.Dispose();
            arrived.Dispose();
        }

        private Connection Dial(string hello)
        {
            Connection connection = endpoint.Dial(new(endpoint, join, [server]), _ => Encoding.ASCII.GetBytes(hello), Patience, CancellationToken.None, out byte[] reply);
            Check.Equal(hello, Encoding.ASCII.GetString(reply));
            connection.Arrived = () => arrived.Set();
            return connection;
        }

        private void Step(TimeSpan latest)
        {
            Connection.Flush(Clock.Now);
            TimeSpan now = Clock.Now;
            arrived.WaitOne((int)Math.Max((Durations.Min(Connection.NextFlush(now), latest) - now).TotalMilliseconds, 1));
            Connection.Receive();
        }
    }
}
