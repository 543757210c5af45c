using BattleSync.Motion;

namespace BattleSync;

/// <summary>A gate, a ladder, a siege engine or the like.</summary>
public sealed class SceneObject
{
    /// <summary>Describes an object for <see cref="Battle{TAgent}.PutObject"/>.</summary>
    public SceneObject(ObjectId id) => Id = id;

    internal SceneObject(Wire.Object wire, uint owner)
    {
        (Id, Party, Owner, Position, State) = (new ObjectId(wire.Id), new PartyId(wire.Party), new ClientId(owner), Sample.Metres(wire.Position), wire.State);
        (RadiusM, MaxHealth, Health, Weapon) = (wire.RadiusM, wire.MaxHealth, wire.Health, Weapon.Of(wire.Weapon));
    }

    /// <summary>The mod's own number for it, which is not 0.</summary>
    public ObjectId Id { get; }

    /// <summary>The party whose owner owns it. The default means the player's own for a new object, and no change for an old one.</summary>
    public PartyId Party { get; set; }

    /// <summary>Who may change it: its party's owner, or else the host.</summary>
    public ClientId Owner { get; }

    /// <summary>Where it is.</summary>
    public Point3 Position { get; set; }

    /// <summary>The mod's own bytes: 1 KB at most.</summary>
    public byte[] State { get; set; } = [];

    /// <summary>How far from its position it can be struck or worked, up to 30 m. It is fixed when the object is first put.</summary>
    public byte RadiusM { get; set; }

    /// <summary>Is 0 if it cannot be hurt. It is fixed when the object is first put.</summary>
    public int MaxHealth { get; set; }

    /// <summary>Starts at <see cref="MaxHealth"/>. Only hits change it.</summary>
    public int Health { get; }

    /// <summary>What it shoots with. It is fixed when the object is first put.</summary>
    public Weapon Weapon { get; set; }

    internal Wire.Object ToWire() => new()
    {
        Id = Id.Value != 0 ? Id.Value : throw new ArgumentException("an object's ID cannot be 0"),
        Party = Party.Value,
        Position = Sample.CheckedSteps(Position),
        State = State,
        RadiusM = RadiusM,
        MaxHealth = Math.Max(MaxHealth, 0),
        Weapon = Weapon.ToWire(),
    };
}

/// <summary>A weapon or a piece of loot on the ground of a scene.</summary>
public sealed class Drop
{
    /// <summary>Describes a drop to lay down.</summary>
    public Drop(Point3 position) => Position = position;

    internal Drop(Wire.Drop wire)
    {
        (Id, By, Tag, Position) = (new DropId(wire.Id), new ClientId(wire.By), wire.Tag, Sample.Metres(wire.Position));
        (Item, Data, Weapon) = (wire.Item, wire.Data, Weapon.Of(wire.Weapon));
    }

    /// <summary>The server's number for it.</summary>
    public DropId Id { get; }

    /// <summary>Who laid it down.</summary>
    public ClientId By { get; }

    /// <summary>Where it lies.</summary>
    public Point3 Position { get; }

    /// <summary>The mod's own number for it. A refusal bears it too.</summary>
    public uint Tag { get; set; }

    /// <summary>The item's ID in the game.</summary>
    public string Item { get; set; } = "";

    /// <summary>The mod's own bytes: 512 at most.</summary>
    public byte[] Data { get; set; } = [];

    /// <summary>Is the default for loot. Only the host may set one; for a weapon that an agent drops, the server does.</summary>
    public Weapon Weapon { get; set; }

    internal Wire.Drop ToWire() => new() { Tag = Tag, Position = Sample.CheckedSteps(Position), Item = Item, Data = Data, Weapon = Weapon.ToWire() };
}
