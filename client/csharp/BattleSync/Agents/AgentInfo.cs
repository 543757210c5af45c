using BattleSync.Links;
using BattleSync.Scenes;

namespace BattleSync;

/// <summary>What an agent is, and so how fast it may move.</summary>
public enum AgentKind
{
    /// <summary>A man or a woman, mounted or not.</summary>
    Foot,

    /// <summary>Any mount.</summary>
    Horse,
}

/// <summary>How an agent left the battle.</summary>
public enum Fate
{
    /// <summary>It was felled, and died.</summary>
    Killed,

    /// <summary>It was taken off the field as a survivor.</summary>
    Withdrawn,

    /// <summary>It was felled, and lives.</summary>
    Wounded,

    /// <summary>It fled.</summary>
    Routed,

    /// <summary>It was on the field at the end. Only a result has this.</summary>
    Standing,
}

/// <summary>Describes an agent that this client brings into a battle.</summary>
/// <typeparam name="TAgent">The mod's own class of agent.</typeparam>
public sealed class Recruit<TAgent> where TAgent : class
{
    /// <summary>A man, or a mount.</summary>
    public AgentKind Kind { get; set; }

    /// <summary>The ID that the result counts it under, and that others spawn it from: 64 bytes at most.</summary>
    public string Troop { get; set; } = "";

    /// <summary>The mod's own number for it. Others get it as it is.</summary>
    public uint Tag { get; set; }

    /// <summary>Its hit points, which must be above 0.</summary>
    public int Health { get; set; }

    /// <summary>What it can be healed to. It matters only if it is above <see cref="Health"/>.</summary>
    public int MaxHealth { get; set; }

    /// <summary>Heroes are wounded where others are killed.</summary>
    public bool IsHero { get; set; }

    /// <summary>By slot: five at most.</summary>
    public IList<Weapon> Weapons { get; } = [];

    /// <summary>What it wields at first.</summary>
    public Stance Stance { get; set; }

    /// <summary>The horse that it starts on, which must be fielded in the same call.</summary>
    public TAgent? Mount { get; set; }

    /// <summary>The mod's own bytes for its body, equipment and banner: 16 KB at most. Equal ones travel to others once.</summary>
    public byte[] Visuals { get; set; } = [];
}

/// <summary>An agent as the server had it at one moment.</summary>
public sealed class AgentInfo
{
    private readonly Wire.Agent wire;

    internal AgentInfo(MirrorAgent agent, Pose pose, Stance stance)
    {
        (wire, Party, Owner, Side) = (agent.Description, new PartyId(agent.Party), new ClientId(agent.Owner), (Side)agent.Side);
        (Pose, Stance, MountIndex) = (pose, stance, agent.Mount?.Index);
    }

    /// <summary>A man, or a mount.</summary>
    public AgentKind Kind => (AgentKind)wire.Kind;

    /// <summary>Its troop ID.</summary>
    public string Troop => wire.Troop;

    /// <summary>The number that the mod which fielded it gave it.</summary>
    public uint Tag => wire.Tag;

    /// <summary>Its party.</summary>
    public PartyId Party { get; }

    /// <summary>Who simulates it. With nobody, it stands still.</summary>
    public ClientId Owner { get; }

    /// <summary>Its side.</summary>
    public Side Side { get; }

    /// <summary>Its hit points.</summary>
    public int Health => wire.Health;

    /// <summary>What it can be healed to.</summary>
    public int MaxHealth => Math.Max(wire.Health, wire.MaxHealth);

    /// <summary>Whether it is wounded where others are killed.</summary>
    public bool IsHero => wire.Hero;

    /// <summary>By slot.</summary>
    public IReadOnlyList<Weapon> Weapons => field ??= wire.Weapons.Map(Weapon.Of);

    /// <summary>What it wields and does.</summary>
    public Stance Stance { get; }

    /// <summary>Whether <see cref="BattleHandler{TAgent}.Dress"/> is to follow its spawning.</summary>
    public bool HasVisuals => wire.VisualsBytes > 0;

    /// <summary>Where it is.</summary>
    public Pose Pose { get; internal set; }

    internal uint? MountIndex { get; }
}
