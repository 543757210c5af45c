using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;
using BattleSync.Transport;

namespace BattleSync.Tests;

/// <summary>Makes the library's clock run at another rate, for the whole process. It must come before the clock is used.</summary>
internal static class BadClock
{
    public static void SetRate(double rate)
    {
        // Reflection cannot set a field that is static and read-only.
        RuntimeHelpers.RunClassConstructor(typeof(Clock).TypeHandle);
        var field = typeof(Clock).GetField("TicksPerCount", BindingFlags.Static | BindingFlags.NonPublic)!;
        var store = new DynamicMethod("Store", null, [typeof(double)], typeof(Clock).Module, skipVisibility: true);
        var code = store.GetILGenerator();
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Stsfld, field);
        code.Emit(OpCodes.Ret);
        store.Invoke(null, [rate * TimeSpan.TicksPerSecond / Stopwatch.Frequency]);

        // The rate lies between those of a span within the clock's readings and a span around them.
        _ = Clock.Now;
        var around = Stopwatch.StartNew();
        var start = Clock.Now;
        var within = Stopwatch.StartNew();
        Thread.Sleep(200);
        within.Stop();
        double shownS = (Clock.Now - start).TotalSeconds;
        Check.That(shownS / around.Elapsed.TotalSeconds <= rate + 1e-4 && shownS / within.Elapsed.TotalSeconds >= rate - 1e-4, "changing the clock's rate");
    }
}
