using System.Runtime.CompilerServices;

namespace BattleSync.Tests;

internal static class Check
{
    public static void That(bool holds, string what = "a check", [CallerLineNumber] int line = 0)
    {
        if (!holds)
        {
            throw new InvalidOperationException($"line {line}: {what} failed");
        }
    }

    public static void Equal<T>(T want, T got, string what = "a value", [CallerLineNumber] int line = 0)
    {
        if (!EqualityComparer<T>.Default.Equals(want, got))
        {
            throw new InvalidOperationException($"line {line}: {what} is {got}, not {want}");
        }
    }

    public static void Same<T>(IEnumerable<T> want, IEnumerable<T> got, string what = "a list", [CallerLineNumber] int line = 0) =>
        Equal($"[{string.Join(", ", want)}]", $"[{string.Join(", ", got)}]", what, line);

    public static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            action();
        }
        catch (T expected)
        {
            return expected;
        }
        throw new InvalidOperationException($"line {line}: no {typeof(T).Name} was thrown");
    }
}
