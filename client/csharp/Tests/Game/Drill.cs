namespace BattleSync.Tests.Game;

/// <summary>
/// Where each agent of a test battle is meant to be, as a function of its tag and the wall clock, so that any process
/// knows the truth. A tag is its army's number times 10,000, plus its place. fighter_test.go has the same.
/// </summary>
internal static class Drill
{
    private const double GaitsPerS = 0.25;

    private static readonly DateTime UnixEpoch = new(1970, 1, 1, 0, 0, 0, DateTimeKind.Utc);

    public static double NowS => (DateTime.UtcNow - UnixEpoch).TotalSeconds;

    /// <summary>Of each seven places, the sixth is a horse and the seventh its rider. Odd armies attack.</summary>
    public static Puppet[] Army(int army, int first, int count)
    {
        var puppets = new List<Puppet>();
        for (int place = first; place < first + count; place++)
        {
            uint tag = (uint)(army * 10_000 + place);
            var puppet = place % 7 == 5 ? Puppet.Horse(tag) : Puppet.Man(tag);
            puppet.Mount = place % 7 == 6 ? puppets.LastOrDefault() : null;
            puppet.Pose = puppet.Mount?.Pose ?? PoseOf(tag, NowS);
            puppet.Visuals = [.. Enumerable.Range(0, puppet.Kind == AgentKind.Horse ? 0 : 1000).Select(i => (byte)(i * tag % 251))];
            puppets.Add(puppet);
        }
        return [.. puppets];
    }

    /// <summary>Men jostle in their ranks at up to 2 m/s, and horses circle through them at 9 m/s.</summary>
    public static Pose PoseOf(uint tag, double atS)
    {
        uint army = tag / 10_000, place = tag % 10_000;
        double x = place % 100 * 2, y = (army % 2 == 1 ? -1 : 1) * (1 + place / 100 * 1.5 + army * 0.1), t = atS * (1 + tag % 11 * 0.04) + tag;
        bool isHorse = place % 7 == 5;
        x += isHorse ? 15 * Math.Cos(t / 2) : 0.5 * Math.Sin(1.3 * t) + 0.2 * Math.Sin(3.1 * t);
        y += isHorse ? 15 * Math.Sin(t / 2) : 0.5 * Math.Cos(1.7 * t) + 0.2 * Math.Sin(2.6 * t);
        float yaw = (float)(isHorse ? (t / 2 + Math.PI / 2) % (2 * Math.PI) : Math.Sin(1.5 * t));
        return new Pose { Position = new Point3((float)x, (float)y, (float)(x / 50)), Yaw = yaw, MoveYaw = yaw, Pitch = (float)(0.2 * Math.Sin(t)) };
    }

    /// <summary>Channel 0 plays one of 8 animations, each for its whole four seconds.</summary>
    public static AnimationChannel GaitOf(uint tag, double atS) => Playing(tag, atS, GaitsPerS, first: 40, count: 8);

    /// <summary>
    /// Gives an agent its animations, which are 48 in all. Unless a rate is given, three agents
    /// in eight fight and change 2.5 times a second, and the others once in two seconds.
    /// </summary>
    public static void Animate(Puppet puppet, double atS, double changesPerS = 0)
    {
        uint place = puppet.Tag % 10_000;
        bool fights = place % 7 != 5 && place % 16 < 7;
        double perS = changesPerS > 0 ? changesPerS : fights ? 2.5 : 0.5;
        puppet.Stance = puppet.Stance with { Channel0 = GaitOf(puppet.Tag, atS), Channel1 = Playing(puppet.Tag, atS, perS - GaitsPerS, first: 0, count: 40) };
    }

    /// <summary>Moves an agent to its place, or as far toward it as it could run. A rider looks ahead.</summary>
    public static void Move(Puppet puppet, double atS, double elapsedS)
    {
        var meant = puppet.Mount?.Pose ?? PoseOf(puppet.Tag, atS);
        Point3 from = puppet.Pose.Position, to = meant.Position;
        float share = (float)Math.Min(1, (puppet.Kind == AgentKind.Horse ? 20 : 6) * elapsedS / Math.Max(from.DistanceTo(to), 1e-6));
        puppet.Pose = puppet.Mount is null ? meant with { Position = new(from.X + (to.X - from.X) * share, from.Y + (to.Y - from.Y) * share, from.Z + (to.Z - from.Z) * share) } : meant;
    }

    private static AnimationChannel Playing(uint tag, double atS, double perS, int first, int count)
    {
        double turns = atS * perS + tag % 97 / 97.0, turn = Math.Floor(turns);
        int animation = first + (int)((7 * (long)turn + tag) % count);
        double durationS = animation < 40 ? 0.4 + 0.02 * animation : 1 / GaitsPerS;
        return new AnimationChannel(animation, (float)Math.Min((turns - turn) / perS / durationS, 1), (ulong)(animation + 1) * 0x9e3779b97f4a7c15);
    }
}
