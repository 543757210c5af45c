using System.Reflection;
using BattleSync.Tests.Game;

namespace BattleSync.Tests.Client;

internal static class ApiTests
{
    [Test]
    private static void EnumsHaveTheProtocolsValues()
    {
        var ours = new Dictionary<string, string> { ["Kind"] = "AgentKind", ["NoSide"] = "None", ["Object"] = "SceneObject" };
        string InCSharp(string name) => ours.TryGetValue(name = name.StartsWith("Of", StringComparison.Ordinal) ? name.Substring(2) : name, out string? renamed) ? renamed : name;
        foreach (string[] line in Vectors.Read("enums.txt"))
        {
            var type = typeof(Seat).Assembly.GetTypes().Single(type => type.IsEnum && type.Name == InCSharp(line[0]));
            Check.Same(line.Skip(1).Where(name => name != "Ended").Select(InCSharp), Enumerable.Range(0, type.GetEnumNames().Length).Select(value => type.GetEnumName(value)!), line[0]);
        }
    }

    [Test]
    private static void TheAssemblyNeedsNothingButThePlatform()
    {
        var assembly = typeof(Seat).Assembly;
        Check.Same(["netstandard 2.0.0.0"], assembly.GetReferencedAssemblies().Select(name => $"{name.Name} {name.Version}"));
        Check.Same(["BattleSync"], assembly.GetExportedTypes().Select(type => type.Namespace!).Distinct());
        var methods = assembly.GetTypes().SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic));
        Check.That(!methods.Any(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl)), "having no native code");
    }

    [Test]
    private static void ASavedIdentityReadsBackAsNotepadSavesIt()
    {
        var identity = PlayerIdentity.Create().WithSession("abc", [1, 2]).WithClaim("abc", "", [3]).WithClaim("abc", "Två  Kungar", [4]).WithClaim("def", "", [5]);
        string saved = identity.Export();
        foreach (string variant in new[] { saved, "\uFEFF" + saved.Replace("\n", " \r\n"), saved.TrimEnd() + "\ncolour red" })
        {
            var read = PlayerIdentity.Import(variant);
            Check.Equal(saved, read.Export());
            Check.Same([1, 2, 3, 4, 5], new[] { read.SessionAt("abc"), read.ClaimTo("abc", ""), read.ClaimTo("abc", " TVÅ  kungar"), read.ClaimTo("def", "") }.SelectMany(b => b).Select(b => (int)b));
            Check.Equal(0, read.SessionAt("def").Length, "what another server is shown");
        }
        Check.That(Check.Throws<FormatException>(() => PlayerIdentity.Import("secret a\r\nclaim abc 0")).Message.Contains("line 2"));
        Check.Throws<FormatException>(() => PlayerIdentity.Import(""));
    }

    [Test]
    private static void AnIdentityIsShownAsTheProtocolSays()
    {
        var values = Vectors.Read("handshake.txt").ToDictionary(line => line[0], line => line[1]);
        var identity = PlayerIdentity.Import("secret " + System.Text.Encoding.UTF8.GetString(Vectors.Bytes(values["player_secret"])));
        Check.Equal(values["identity"], Vectors.Hex(identity.ShowTo(Vectors.Bytes(values["server_key"]))));
    }

    [Test]
    private static void ABadArmyIsNamedAndChangesNothing()
    {
        using var offline = new OfflineGame();
        var (man, horse) = (Puppet.Man(1), Puppet.Horse(2));
        Puppet[][] armies =
        [
            [man, man], [man, new Puppet(3) { IsOwn = true, Mount = horse }], [horse, new Puppet(3) { IsOwn = true, Visuals = new byte[20_000] }], [man, Puppet.Man(3, float.NaN)],
        ];
        foreach (var army in armies)
        {
            Check.That(Check.Throws<ArgumentException>(() => PuppetGame.Enter(offline.Seat, army)).Message.Contains("agent 1 "));
        }
        Check.That(PuppetGame.Enter(offline.Seat, man, horse).Battle.IsOwn(horse));
        Check.Throws<InvalidOperationException>(() => PuppetGame.Enter(offline.Seat));
    }

    [Test]
    private static void DirectionsBecomeAnglesAndBack()
    {
        var pose = new Pose { LookDirection = new Point3(0, 2, 2), MoveDirection = new Point3(-3, 0, 9) };
        Check.Same([90, 45, 180], new[] { pose.Yaw, pose.Pitch, pose.MoveYaw }.Select(angle => (int)Math.Round(angle * 180 / Math.PI)));
        Check.That(pose.LookDirection.DistanceTo(new Point3(0, 0.7071f, 0.7071f)) < 0.001 && pose.MoveDirection.DistanceTo(new Point3(-1, 0, 0)) < 0.001);
    }
}
