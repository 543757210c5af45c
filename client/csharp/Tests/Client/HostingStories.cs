using System.Collections.Concurrent;
using System.Diagnostics;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using System.Threading.Tasks;
using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>The ways to a server, and a game that runs one.</summary>
internal static class HostingStories
{
    /// <summary>Says how soon it was in the lobby. For each way that it is then told, it moves a man until that is seen by that way, and says how many breaks it has had.</summary>
    [Peer]
    private static void TwoFriendsFromAfar(string[] joins) => Run(joins, async loop =>
    {
        (loop.Timeout, loop.PatienceS) = (TimeSpan.FromSeconds(5), 170);
        var (lobby, clock) = (Guid.NewGuid().ToString(), Stopwatch.StartNew());
        var (ira, bo) = (loop.Make(new() { Lobby = lobby }), loop.Make(new() { Lobby = lobby }));
        await ira.ConnectAsync(loop.Join);
        long tookMs = clock.ElapsedMilliseconds;
        await bo.ConnectAsync(loop.Join);
        var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], bo, [Puppet.Man(11, 1)]);
        int breaks = 0;
        red.Battle.Seat.Interrupted += () => breaks++;
        blue.Battle.Seat.Interrupted += () => breaks++;
        Console.WriteLine(tookMs);
        for (int x = -1; ; x--)
        {
            var line = Task.Run(Console.ReadLine);
            await loop.Until(() => line.IsCompleted);
            if (!Enum.TryParse(line.Result, ignoreCase: true, out Way wanted))
            {
                return;
            }
            await loop.Until(() => (red[1].Pose.Position = new Point3(x, 0, 0)) == blue[1].Pose.Position && ira.Way == wanted && bo.Way == wanted);
            Console.WriteLine(breaks);
        }
    });

    [Peer]
    private static void GuestsComeThroughALossyTunnel(string[] joins) => Run(joins, async loop =>
    {
        using var steam = new LossyCarrier(loop.Join);
        var host = await loop.Connect("Ira");
        await Refused(Reasons.NotInvited, loop.Make(new() { Tunnel = steam.For(7) }).ConnectAsync(loop.Join.Split('-')[0]));
        var guest = loop.Make(new() { Tunnel = steam.For(8) });
        await guest.ConnectAsync(loop.Join);
        var (red, blue) = await loop.Duel(host, [Puppet.Man(1)], guest, [.. Enumerable.Range(11, 200).Select(tag => Puppet.Man((uint)tag, 1))]);
        await loop.Pause(1);
        var news = Record<bool>(heard => guest.Reconnected += heard);
        Ask("crash");
        blue[11].Pose.Position = new Point3(2, 0, 0);
        await loop.Until(() => red[11].Pose.Position.X == 2 && news.Count > 0 && host.IsConnected);
        Check.That(guest.Way == Way.Tunnelled && !news[0] && steam.LargestBytes is > 1000 and <= 1200);

        Ask("ban");
        await Refused(Reasons.Banned, loop.Make(new() { Tunnel = steam.For(8) }).ConnectAsync(loop.Join));
        await loop.Make(new() { Tunnel = steam.For(9) }).ConnectAsync(loop.Join);

        // One that may choose gets in where no address answers, and takes an address that does.
        var (far, near) = (loop.Make(new() { Tunnel = steam.For(10, isOnlyWay: false) }), loop.Make(new() { Tunnel = steam.For(11, isOnlyWay: false) }));
        await far.ConnectAsync("127.0.0.1:9#" + loop.Join.Split('#')[1]);
        await near.ConnectAsync(loop.Join);
        await loop.Until(() => far.Way == Way.Tunnelled && near.Way == Way.Direct);
    });

    [Peer]
    private static void AHostsGame(string[] args)
    {
        var (program, data, act) = (args[0], args[1], args[2]);
        var options = new LocalServerOptions { Program = program, DataDirectory = data };
        foreach (string setting in new[] { "listen=127.0.0.1:0", "http=127.0.0.1:0", "discovery=off", "grace=20s", "password=" + Password })
        {
            options.Settings[setting.Split('=')[0]] = setting.Split('=')[1];
        }
        if (act == "fail, and then stop")
        {
            FailToHost(options);
            LocalServer.StartAsync(options).Result.StopAsync().Wait();
            return;
        }
        var server = LocalServer.StartAsync(options).Result;
        Check.That(server.WasRunning == (act == "rejoin") && !server.IsReachable && server.Reach.Contains("Only this machine") && server.DashboardLink.StartsWith("http://127.0.0.1:", StringComparison.Ordinal));
        Run([server.LocalJoinString], async loop =>
        {
            string identity = Path.Combine(data, "identity");
            var ira = await loop.Connect("Ira", identity: File.Exists(identity) ? PlayerIdentity.Import(File.ReadAllText(identity)) : null);
            File.WriteAllText(identity, ira.Identity.Export());
            if (act == "rejoin")
            {
                Check.That((await ira.RejoinAsync(ira.UnfinishedBattle!.Value)).HasEntered);
            }
            else
            {
                var (red, blue) = await loop.Duel(ira, [Puppet.Man(1)], await loop.Connect("Bo"), [Puppet.Man(11, 1)]);
                await loop.Pause(1);
                for (int x = -1; x >= -2; x--)
                {
                    var breaks = Record<bool>(heard => ira.Reconnected += heard);
                    Process.GetProcessById(server.ProcessId).Kill();
                    await loop.Until(() => breaks.Count > 0 && server.Failure is null);
                    await loop.Until(() => (red[1].Pose.Position = new Point3(x, 0, 0)) == blue[1].Pose.Position);
                }
            }
            Console.WriteLine(server.JoinString);
            await loop.Until(() => false); // until it is killed
        });
    }

    private static void FailToHost(LocalServerOptions options)
    {
        void Expect(string words)
        {
            var failure = Check.Throws<BattleSyncException>(() => LocalServer.StartAsync(options).GetAwaiter().GetResult());
            Check.That(failure.Reason == Reasons.ServerFailed && failure.Message.Contains(words), failure.Message);
        }
        string program = options.Program!;
        options.Program = null;
        Expect("program is missing: " + Path.GetDirectoryName(typeof(LocalServer).Assembly.Location));
        options.Program = Path.Combine(options.DataDirectory!, "server.key");
        Expect("cannot be run");
        options.Program = program;
        using var taken = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
        options.Settings["listen"] = taken.Client.LocalEndPoint!.ToString()!;
        Expect("is in use");
        options.Settings["listen"] = "127.0.0.1:0";
    }

    /// <summary>Stands in for Steam's networking. It loses, repeats and reorders datagrams, and now and then throws.</summary>
    private sealed class LossyCarrier : IDisposable
    {
        private readonly HostTunnel host;
        private readonly ConcurrentDictionary<ulong, GuestTunnel> guests = new();
        private readonly List<(long DueMs, Action Arrive)> onTheWay = [];
        private readonly Random dice = new(1);
        private readonly Stopwatch clock = Stopwatch.StartNew();
        private readonly Timer deliveries;

        public LossyCarrier(string join)
        {
            host = new(join, (guest, bytes, size) => Carry(bytes, size, copy => guests[guest].Receive(copy, size)));
            deliveries = new(_ => Deliver(), null, 5, 5);
        }

        public int LargestBytes { get; private set; }

        public GuestTunnel For(ulong guest, bool isOnlyWay = true) =>
            guests[guest] = new((bytes, size) => Carry(bytes, size, copy => host.Receive(guest, copy, size))) { IsOnlyWay = isOnlyWay };

        public void Dispose()
        {
            deliveries.Dispose();
            host.Dispose();
        }

        private void Carry(byte[] bytes, int size, Action<byte[]> arrive)
        {
            byte[] copy = [.. bytes.Take(size)];
            lock (onTheWay)
            {
                LargestBytes = Math.Max(LargestBytes, size);
                int copies = dice.Next(100) switch { 0 => throw new IOException("the carrier is busy"), < 6 => 0, < 9 => 2, _ => 1 };
                onTheWay.AddRange(Enumerable.Range(0, copies).Select(_ => (clock.ElapsedMilliseconds + 30 + dice.Next(30), (Action)(() => arrive(copy)))));
            }
        }

        private void Deliver()
        {
            List<(long DueMs, Action Arrive)> due;
            lock (onTheWay)
            {
                long nowMs = clock.ElapsedMilliseconds;
                due = onTheWay.FindAll(datagram => datagram.DueMs <= nowMs);
                onTheWay.RemoveAll(datagram => datagram.DueMs <= nowMs);
            }
            due.ForEach(datagram => datagram.Arrive());
        }
    }
}
