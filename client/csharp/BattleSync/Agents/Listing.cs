using BattleSync.Scenes;
using BattleSync.Stances;

namespace BattleSync.Agents;

/// <summary>An agent as the game has been told it. Only the game's thread uses it, and only its table sets where it stands there.</summary>
internal sealed class Listing<TAgent>(TAgent agent, int health, Stance stance, IEnumerable<Weapon> weapons) where TAgent : class
{
    /// <summary>Passes an own agent's pose between the gate and the game, which must not be called with that held.</summary>
    public Pose Pose;

    /// <summary>The last that the game said or was told. Its progress is not kept up.</summary>
    public Stance Stance = stance;

    // These time an own agent's animations.
    public AnimationWatch Watch0, Watch1;

    public TAgent Agent { get; } = agent;

    public bool HasBadPose { get; set; }

    /// <summary>The last slot that the game was told no agent can have.</summary>
    public (Subject Subject, int Slot)? RefusedSlot { get; set; }

    public int Health { get; set; } = health;

    public Weapon[] Weapons { get; } = [.. weapons.Concat(new Weapon[Wire.Limits.MaxWeapons]).Take(Wire.Limits.MaxWeapons)];

    public Listing<TAgent>? Mount { get; set; }

    public bool IsListed { get; set; }

    /// <summary>Is null until the server has given it an index.</summary>
    public MirrorAgent? Mirror { get; set; }

    /// <summary>Is set while the game simulates it.</summary>
    public Mover? Mover { get; set; }

    /// <summary>Is set once the game has taken it off the field.</summary>
    public Fate? Leaving { get; set; }

    /// <summary>Its place among the table's own agents, or its others, or -1.</summary>
    public int Row { get; set; } = -1;
}
