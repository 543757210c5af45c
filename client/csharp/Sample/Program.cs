using System;
using System.Diagnostics;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

namespace BattleSync.Sample
{
    /// <summary>Stands in for two players' machines. The host's game starts a server, and the friend's is a second process, which crashes once.</summary>
    internal static class Program
    {
        private const string JoinVariable = "SAMPLE_JOIN_STRING";
        private const int FallenBeforeCrash = 30;

        private static int Main(string[] args)
        {
            try
            {
                if (Environment.GetEnvironmentVariable(JoinVariable) is string joinString)
                {
                    PlayFriend(joinString, args[0], crashes: args[1] == "crashes");
                    return 0;
                }
                if (args.Length == 1)
                {
                    PlayHost(args[0]);
                    return 0;
                }
                Console.Error.WriteLine("usage: BattleSync.Sample PATH-OF-THE-SERVER-PROGRAM");
                return 2;
            }
            catch (BattleSyncException refusal)
            {
                Console.Error.WriteLine($"{refusal.Message} ({refusal.Reason})");
                return 1;
            }
        }

        private static void PlayHost(string serverProgram)
        {
            string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), "battlesync-sample-" + Guid.NewGuid())).FullName;
            // A mod needs none of these options. They keep the sample to this machine, and out of the player's data.
            var options = new LocalServerOptions
            {
                Program = serverProgram,
                DataDirectory = Path.Combine(folder, "server"),
                Settings = { ["listen"] = "127.0.0.1:0", ["http"] = "127.0.0.1:0", ["discovery"] = "off" },
            };
            var mod = new Mod(Campaign.Host, folder);
            Process friend = null;
            int starts = 0;
            try
            {
                using (mod)
                {
                    Run(mod, mod.HostAsync(options), () =>
                    {
                        if (mod.Server != null && starts < 2 && (friend == null || friend.HasExited))
                        {
                            friend = StartFriend(mod.Server.JoinString, folder, ++starts == 1 ? "crashes" : "holds");
                        }
                    });
                }
                friend.WaitForExit(30_000);
            }
            finally
            {
                if (friend?.HasExited == false)
                {
                    friend.Kill();
                }
                mod.Server?.StopAsync().Wait();
                Directory.Delete(folder, recursive: true);
            }
        }

        private static void PlayFriend(string joinString, string folder, bool crashes)
        {
            using (var mod = new Mod(Campaign.Friend, folder))
            {
                Run(mod, mod.JoinAsync(joinString), () =>
                {
                    if (crashes && mod.Mission?.Fallen >= FallenBeforeCrash)
                    {
                        Console.WriteLine(Campaign.Friend + "'s game crashes");
                        Process.GetCurrentProcess().Kill();
                    }
                });
            }
        }

        /// <summary>Runs this program again, by the runtime that runs this one.</summary>
        private static Process StartFriend(string joinString, string folder, string fate)
        {
            string runtime = Process.GetCurrentProcess().MainModule.FileName, program = typeof(Program).Assembly.Location;
            string arguments = (runtime == program ? "" : $"\"{program}\" ") + $"\"{folder}\" {fate}";
            return Process.Start(new ProcessStartInfo(runtime, arguments) { UseShellExecute = false, Environment = { [JoinVariable] = joinString } });
        }

        /// <summary>Is the game's loop.</summary>
        private static void Run(Mod mod, Task play, Action afterFrame)
        {
            for (var frame = Stopwatch.StartNew(); !play.IsCompleted; afterFrame())
            {
                Thread.Sleep(15);
                float elapsedS = Math.Min((float)frame.Elapsed.TotalSeconds, 0.1f);
                frame.Restart();
                mod.OnFrame(elapsedS);
            }
            play.GetAwaiter().GetResult();
        }
    }
}
