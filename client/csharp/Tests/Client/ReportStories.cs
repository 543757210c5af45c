using BattleSync.Tests.Game;
using static BattleSync.Tests.Game.GameLoop;

namespace BattleSync.Tests.Client;

/// <summary>The file for a bug report.</summary>
internal static class ReportStories
{
    /// <summary>Hosts a battle in which a hit is refused, writes two reports into a folder, and prints what must not be in them.</summary>
    [Peer]
    private static void AHostWritesReports(string[] args)
    {
        var (program, data, folder) = (args[0], args[1], args[2]);
        var hosting = new LocalServerOptions { Program = program, DataDirectory = data };
        foreach (string setting in new[] { "listen=127.0.0.1:0", "http=127.0.0.1:0", "discovery=off", "record=true", "password=" + Password })
        {
            hosting.Settings[setting.Split('=')[0]] = setting.Split('=')[1];
        }
        using var server = LocalServer.StartAsync(hosting).Result;
        Run([server.LocalJoinString], async loop =>
        {
            const string lobby = "wyvernhollow";
            var options = new ClientOptions { Name = "Isambard", Password = Password, Lobby = lobby, GameVersion = "v1.3.15" };
            options.Modules.Add(new GameModule("Bannerlord.Harmony", "v2.3.6"));
            options.Modules.Add(new GameModule("https://fastness.example/mod", "[2001:db8::1]", IsOptional: true));
            options.Modules.Add(new GameModule("Coop." + lobby, "203.0.113.77:7347", IsOptional: true));
            var (host, guest) = (loop.Make(options), loop.Make(new() { Name = "Perpetua", Password = Password, Lobby = lobby, FitsAnyMods = true }));
            await host.ConnectAsync(loop.Join);
            await guest.ConnectAsync(loop.Join);
            var (red, _) = await loop.Duel(host, [Puppet.Man(77)], guest, [Puppet.Man(11, 100)]);
            red.Battle.Claim(new Hit<Puppet> { Attacker = red[77], Victim = red[11], Damage = 5 });
            await loop.Until(() => red.Refusals.Count > 0);
            await loop.Pause(2); // for the replay's first second to reach the disk

            var writing = host.WriteReportAsync(folder + "/with server.zip", server);
            await loop.Until(() => writing.IsCompleted);
            await writing;
            Console.WriteLine(string.Join("\n", [Password, host.PlayerId, guest.PlayerId, host.ServerFingerprint, server.JoinString.Split('#')[1].Split('-').Last()]));
            Console.WriteLine(string.Join("\n", host.Identity.Export().Split().Where(word => word.Length >= 24)));

            var stranger = loop.Make(new() { Password = Password, Lobby = lobby });
            await Refused(Reasons.ModsDiffer, stranger.ConnectAsync(loop.Join));
            stranger.Dispose();
            stranger.WriteReportAsync(folder + "/refused.zip").Wait();
            Check.That(Check.Throws<AggregateException>(() => stranger.WriteReportAsync(folder + "/no folder/report.zip").Wait()).InnerException is System.IO.IOException);
        });
        server.StopAsync().Wait();
    }
}
