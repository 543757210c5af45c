using System.Diagnostics;
using System.Threading;

namespace BattleSync.Sample;

/// <summary>The game loop. With a name it is one player, who waits for another; with none, two games share the loop.</summary>
internal static class Program
{
    private static int Main(string[] args)
    {
        if (args.Length > 2 || args.Any(arg => arg.StartsWith("-", StringComparison.Ordinal)))
        {
            Console.Error.WriteLine("usage: BattleSync.Sample [JOIN-STRING [NAME]]");
            return 2;
        }
        string join = args.FirstOrDefault() ?? "127.0.0.1";
        Mod[] mods = args.Length == 2 ? [new(args[1])] : [new("Red"), new("Blue")];
        var plays = mods.Select(mod => mod.PlayAsync(join)).ToList();

        var frame = Stopwatch.StartNew();
        while (!plays.All(play => play.IsCompleted) && !plays.Any(play => play.IsFaulted))
        {
            Thread.Sleep(15);
            float elapsedS = (float)frame.Elapsed.TotalSeconds;
            frame.Restart();
            Array.ForEach(mods, mod => mod.OnFrame(elapsedS));
        }
        Array.ForEach(mods, mod => mod.Dispose());

        var failure = plays.Find(play => play.IsFaulted)?.Exception?.InnerException;
        if (failure is not null)
        {
            Console.Error.WriteLine(failure is BattleSyncException refusal ? $"{refusal.Message} ({refusal.Reason})" : failure.ToString());
        }
        return failure is null ? 0 : 1;
    }
}
