using System.Globalization;
using System.Net;
using System.Text;
using System.Threading;
using BattleSync.Discovery;

namespace BattleSync.Tests.Discovery;

internal static class DiscoveryTests
{
    private static readonly Answer Sample = new(1, 1, new string('a', 24), 7347, 0, 8, BattleSync.Wire.Limits.OldestVersion, BattleSync.Wire.Limits.Version, false, "Sargot", "v1");

    /// <summary>Searches its arguments or, with none, the local networks, which is only for a test's own namespace.</summary>
    [Peer]
    public static void Discover(string[] targets)
    {
        var search = Finish(ServerSearch.Start(targets, TimeSpan.FromSeconds(2)));
        Check.Equal(null, search.Failure);
        foreach (var s in search.Servers)
        {
            Check.That(s.Ping > TimeSpan.Zero, "measuring a ping");
            Console.Write($"{Hex(s.Name)} {s.Players}/{s.MaxPlayers} {s.Version} {s.IsCompatible} {s.NeedsPassword} {s.JoinString}\n");
        }
    }

    /// <summary>Connects to the one server that a target leads to.</summary>
    [Peer]
    public static void DiscoverAndConnect(string[] args)
    {
        var server = Finish(ServerSearch.Start([args[0]], TimeSpan.FromSeconds(2))).Servers.Single();
        using var client = new BattleSyncClient(new() { Password = server.NeedsPassword ? args[1] : "" });
        var connecting = client.ConnectAsync(server.JoinString);
        for (; !connecting.IsCompleted; Thread.Sleep(5))
        {
            client.Poll();
        }
        connecting.GetAwaiter().GetResult();
        Console.Write(client.ServerFingerprint);
    }

    [Test]
    private static void PacketsAreAsInTheVectors()
    {
        foreach (string[] line in Vectors.Read("discovery.txt"))
        {
            byte[] datagram = Vectors.Bytes(line[2]);
            if (line[0] == "query")
            {
                Check.Equal(line[2], Vectors.Hex(DiscoveryPackets.Query(BitConverter.ToUInt64(Vectors.Bytes(line[3]), 0))), line[1]);
            }
            else
            {
                Check.Equal(line[0] == "answer" ? string.Join(" ", line.Skip(3)) : null, Words(DiscoveryPackets.ReadAnswer(datagram, datagram.Length)), line[1]);
            }
        }
    }

    [Test]
    private static void DamagedAnswersNeverThrow()
    {
        byte[] whole = Vectors.Bytes(Vectors.Read("discovery.txt").First(line => line[0] == "answer")[2]);
        for (int at = 0; at < whole.Length; at++)
        {
            Check.Equal(null, DiscoveryPackets.ReadAnswer([.. whole.Take(at)], at), "a cut answer");
            Check.Equal(null, DiscoveryPackets.ReadAnswer(whole, at), "a cut answer in a used buffer");
            for (int value = 0; value < 256; value++)
            {
                byte[] changed = [.. whole];
                changed[at] = (byte)value;
                var answer = DiscoveryPackets.ReadAnswer(changed, changed.Length);
                Check.That(answer is null || !(answer.Name + answer.Release + answer.Fingerprint).Any(char.IsControl), "keeping text text");
            }
        }
    }

    [Test]
    private static void AServerIsListedOnceAtItsBestAddress()
    {
        var list = new ServerList();
        foreach (var (from, pingMs, wantHost, wantMs) in new[]
        {
            ("::1", 1, "[::1]", 1), ("169.254.0.1", 9, "169.254.0.1", 9), ("25.0.0.1", 40, "25.0.0.1", 40), ("192.168.0.1", 3, "192.168.0.1", 3),
            ("192.168.0.1", 7, "192.168.0.1", 3), ("25.0.0.1", 30, "192.168.0.1", 3), ("127.0.0.1", 1, "192.168.0.1", 3),
        })
        {
            list.Add(Sample, IPAddress.Parse(from), TimeSpan.FromMilliseconds(pingMs));
            var server = list.Sorted().Single();
            Check.Equal(($"{wantHost}:7347#{Sample.Fingerprint}", TimeSpan.FromMilliseconds(wantMs)), (server.JoinString, server.Ping));
        }
        list.Add(Sample with { Instance = 2, Name = "a copy", OldestVersion = 900, NewestVersion = 901 }, IPAddress.Loopback, TimeSpan.Zero);
        Check.Same([("a copy", false), ("Sargot", true)], list.Sorted().Select(server => (server.Name, server.IsCompatible)));
    }

    [Test]
    private static void TheListIsBounded()
    {
        var list = new ServerList();
        for (int host = 1; host <= 20; host++)
        {
            for (int i = 0; i < 100; i++)
            {
                list.Add(Sample with { Instance = (ulong)(host * 100 + i) }, new IPAddress([10, 0, 0, (byte)host]), TimeSpan.Zero);
            }
            Check.Equal(Math.Min(host * ServerList.MaxServersPerAddress, ServerList.MaxServers), list.Sorted().Length);
        }
    }

    [Test]
    private static void TargetsAndMasksGiveDestinations()
    {
        Check.Same(["127.0.0.1:7347", "[::1]:9"], Destinations.Of([" 127.0.0.1:7347", "[::1]:9", "[::1]:9"]).Select(to => to.ToString()));
        foreach (string host in new[] { "127.0.0.1", "::1", "[::1]" })
        {
            Check.Same(Enumerable.Range(7330, 8), Destinations.Of([host]).Select(to => to.Port), host);
        }
        Check.Same(
            ["25.255.255.255", "25.1.2.7", null, null, null],
            "255.0.0.0 255.255.255.252 255.255.255.254 255.255.255.255 0.0.0.0".Split(' ')
                .Select(mask => Destinations.BroadcastOf(IPAddress.Parse("25.1.2.5"), IPAddress.Parse(mask))?.ToString()));
    }

    [Test]
    private static void AMistypedTargetIsAFailure()
    {
        foreach (string target in new[] { "", ":9", "127.0.0.1:0", "127.0.0.1:x", "127.0.0.1/8", "127.1", "127.0.0.1:9#" + Sample.Fingerprint, null! })
        {
            Check.That(Finish(ServerSearch.Start([target])).Failure!.StartsWith($"Target \"{target}\"", StringComparison.Ordinal), $"naming {target}");
        }
        Check.That(Finish(ServerSearch.Start(Enumerable.Repeat("127.0.0.1:9", 257))).Failure!.Contains("at most 256"));
        Check.Throws<ArgumentOutOfRangeException>(() => ServerSearch.Start(["127.0.0.1:9"], TimeSpan.Zero));
    }

    [Test]
    private static void StartDoesNotWaitAndDisposeEndsTheSearch()
    {
        using var silent = new System.Net.Sockets.UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
        var search = ServerSearch.Start([silent.Client.LocalEndPoint!.ToString()!], TimeSpan.FromMinutes(1));
        IPEndPoint? from = null;
        silent.Receive(ref from);
        Check.That(!search.IsFinished, "going on in the background");
        search.Dispose();
        Check.Equal((0, null, 0), (Finish(search).Servers.Count, search.Failure, silent.Available), "the servers, the failure and further queries");
    }

    private static ServerSearch Finish(ServerSearch search)
    {
        while (!search.IsFinished)
        {
            Thread.Sleep(5);
        }
        return search;
    }

    private static string Hex(string text) => Vectors.Hex(Encoding.UTF8.GetBytes(text));

    private static string? Words(Answer? a) => a is null ? null : string.Format(
        CultureInfo.InvariantCulture, "{0} {1} {2} {3} {4} {5} {6} {7} {8} {9} {10}", Vectors.Hex(BitConverter.GetBytes(a.Token)), Vectors.Hex(BitConverter.GetBytes(a.Instance)),
        a.Fingerprint, a.GamePort, a.Players, a.MaxPlayers, a.OldestVersion, a.NewestVersion, a.NeedsPassword ? 1 : 0, Hex(a.Name), Hex(a.Release));
}
