using BattleSync.Motion;

namespace BattleSync;

/// <summary>A gate, a ladder, a siege engine, a ship or the like.</summary>
public sealed class SceneObject
{
    private int? health;

    /// <summary>Describes an object for <see cref="Battle{TAgent}.PutObject"/>. It may be changed and put again.</summary>
    public SceneObject(ObjectId id) => Id = id;

    internal SceneObject(Wire.Object wire, ObjectPose pose)
    {
        (Id, Party, Owner, IsWorked) = (new ObjectId(wire.Id), new PartyId(wire.Party), new ClientId(wire.Owner), wire.Worked);
        (Pose, State, Carries) = (pose, wire.State, wire.Carries);
        (RadiusM, MaxHealth, Health, Weapon) = (wire.RadiusM, wire.MaxHealth, wire.Health, Weapon.Of(wire.Weapon));
    }

    /// <summary>The mod's own number for it, which is not 0.</summary>
    public ObjectId Id { get; }

    /// <summary>The party whose owner owns it while nobody works it. The default means the player's own for a new object, and no change for an old one.</summary>
    public PartyId Party { get; set; }

    /// <summary>Who simulates it and may change it: whoever works it, its party's owner, or else the host.</summary>
    public ClientId Owner { get; }

    /// <summary>Whether its <see cref="Owner"/> has claimed it with <see cref="Battle{TAgent}.Work"/>.</summary>
    public bool IsWorked { get; }

    /// <summary>Whether this client is to simulate it from this <see cref="Pose"/> on, as after a claim, or a break in which it passed to another. Only an event has it.</summary>
    public bool IsAcquired { get; internal set; }

    /// <summary>Where it is, and how it is turned.</summary>
    public ObjectPose Pose { get; set; }

    /// <summary>The position of its <see cref="Pose"/>.</summary>
    public Point3 Position
    {
        get => Pose.Position;
        set => Pose = Pose with { Position = value };
    }

    /// <summary>The mod's own bytes: 1 KB at most.</summary>
    public byte[] State { get; set; } = [];

    /// <summary>How far from its position it can be struck, worked or stood on, up to 30 m. It is fixed when the object is first put.</summary>
    public byte RadiusM { get; set; }

    /// <summary>Is 0 if it cannot be hurt. It is fixed when the object is first put.</summary>
    public int MaxHealth { get; set; }

    /// <summary>Starts at <see cref="MaxHealth"/>, unless it is set when the object is first put. After that, only hits change it.</summary>
    public int Health
    {
        get => health ?? MaxHealth;
        set => health = value;
    }

    /// <summary>What it shoots or strikes with. It is fixed when the object is first put.</summary>
    public Weapon Weapon { get; set; }

    /// <summary>Whether agents may name it as their <see cref="Pose.Deck"/>. It is then under a speed limit. It is fixed when the object is first put.</summary>
    public bool Carries { get; set; }

    /// <summary>Leaves the pose out. In the protocol a health of 0 is full, and one below 0 is none.</summary>
    internal Wire.Object ToWire() => new()
    {
        Id = Id.Value,
        Party = Party.Value,
        State = State,
        RadiusM = RadiusM,
        MaxHealth = Math.Max(MaxHealth, 0),
        Health = health <= 0 ? -1 : health ?? 0,
        Weapon = Weapon.ToWire(),
        Carries = Carries,
    };
}

/// <summary>A weapon or a piece of loot on the ground of a scene.</summary>
public sealed class Drop
{
    /// <summary>Describes a drop to lay down.</summary>
    public Drop(Point3 position) => Position = position;

    internal Drop(Wire.Drop wire, in Pose inScene)
    {
        (Id, By, Tag, Position, Deck) = (new DropId(wire.Id), new ClientId(wire.By), wire.Tag, inScene.Position, inScene.Deck);
        (Item, Data, Weapon) = (wire.Item, wire.Data, Weapon.Of(wire.Weapon));
    }

    /// <summary>The server's number for it.</summary>
    public DropId Id { get; }

    /// <summary>Who laid it down.</summary>
    public ClientId By { get; }

    /// <summary>Where it lies.</summary>
    public Point3 Position { get; }

    /// <summary>The object that it has fallen on, if any. It then moves with that object.</summary>
    public ObjectId Deck { get; }

    /// <summary>The mod's own number for it. A refusal bears it too.</summary>
    public uint Tag { get; set; }

    /// <summary>The item's ID in the game.</summary>
    public string Item { get; set; } = "";

    /// <summary>The mod's own bytes: 512 at most.</summary>
    public byte[] Data { get; set; } = [];

    /// <summary>Is the default for loot. For a weapon that an agent drops, the server sets it.</summary>
    public Weapon Weapon { get; set; }

    internal Wire.Drop ToWire() => new() { Tag = Tag, Position = Sample.CheckedSteps(Position), Item = Item, Data = Data, Weapon = Weapon.ToWire() };
}
