using System.IO;
using System.Reflection;

namespace BattleSync.Tests;

/// <summary>Marks a static method, with no parameters, that fails by throwing.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class TestAttribute : Attribute;

/// <summary>Marks a static method that a Go test runs by its name, and talks to through the standard streams. It takes the other arguments.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class PeerAttribute : Attribute;

/// <summary>The test runner. It is this small so that the tests need no package. It runs in the repository's root.</summary>
internal static class Program
{
    private static int Main(string[] args)
    {
        switch (args.FirstOrDefault())
        {
            case "peer" when args.Length > 1:
                return Run(Marked<PeerAttribute>().Single(peer => peer.Name == args[1]), [args.Skip(2).ToArray()], Console.Error) ? 0 : 1;
            default:
                var chosen = Marked<TestAttribute>().Where(test => args.Length == 0 || args.Any(NameOf(test).Contains)).ToList();
                int failed = chosen.Count(test => !Run(test, [], Console.Out));
                Console.WriteLine($"{chosen.Count - failed} of {chosen.Count} passed");
                return failed > 0 || chosen.Count == 0 ? 1 : 0;
        }
    }

    private static bool Run(MethodInfo method, object[] arguments, TextWriter log)
    {
        try
        {
            method.Invoke(null, arguments);
            return true;
        }
        catch (TargetInvocationException failure)
        {
            log.WriteLine($"FAIL {NameOf(method)}: {failure.InnerException}");
            return false;
        }
    }

    private static string NameOf(MethodInfo method) => $"{method.DeclaringType!.Name}.{method.Name}";

    private static MethodInfo[] Marked<T>() where T : Attribute =>
    [
        .. typeof(Program).Assembly.GetTypes()
            .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic))
            .Where(method => method.IsDefined(typeof(T)))
            .OrderBy(NameOf, StringComparer.Ordinal),
    ];
}
