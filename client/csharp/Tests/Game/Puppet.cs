namespace BattleSync.Tests.Game;

/// <summary>A test game's agent. Apart from an own agent's pose, it has only what the library has told the game.</summary>
internal sealed class Puppet(uint tag)
{
    public Pose Pose;

    public uint Tag { get; } = tag;

    public AgentKind Kind { get; set; }

    public Side Side { get; set; }

    public int Health { get; set; } = 100;

    public bool IsOwn { get; set; }

    public Puppet? Mount { get; set; }

    public Stance Stance { get; set; }

    public Weapon[] Weapons { get; } = new Weapon[5];

    public byte[] Visuals { get; set; } = [];

    public Fate? Fate { get; set; }

    public KillingBlow<Puppet>? FelledBy { get; set; }

    /// <summary>Makes a man with a sword in slot 0, a bow in 1 and a shield in 2.</summary>
    public static Puppet Man(uint tag, float x = 0, float y = 0) => new(tag)
    {
        IsOwn = true,
        Pose = new Pose { Position = new Point3(x, y, 0) },
        Weapons = { [0] = new Weapon { Item = 1, MaxDamage = 100 }, [1] = new Weapon { Item = 2, MaxDamage = 100, IsRanged = true }, [2] = new Weapon { Item = 3, ShieldHealth = 200 } },
    };

    public static Puppet Horse(uint tag, float x = 0, float y = 0) =>
        new(tag) { IsOwn = true, Kind = AgentKind.Horse, Health = 250, Pose = new Pose { Position = new Point3(x, y, 0) } };

    /// <summary>Is all that must be the same on every screen, but for its place. fighter_test.go writes the same.</summary>
    public override string ToString() =>
        $"{Tag} {(int)Side} health={Health} mount={Mount?.Tag ?? 0} hand={Stance.MainHand + 1 ?? 0} " +
        $"animations={Stance.Channel0.Animation}:{Stance.Channel0.Flags},{Stance.Channel1.Animation}:{Stance.Channel1.Flags} " +
        $"weapons={string.Join(",", Weapons.Select(weapon => $"{weapon.Item}:{weapon.ShieldHealth}"))} visuals={Visuals.Length}:{Visuals.Sum(b => b)}";
}
