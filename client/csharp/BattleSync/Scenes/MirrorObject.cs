using BattleSync.Motion;

namespace BattleSync.Scenes;

/// <summary>An object as the server has told it, and where the game has it.</summary>
/// <param name="description">The server's first word on it.</param>
/// <param name="parts">Its entries in the movement stream. Each is followed and sampled as an agent is.</param>
internal sealed class MirrorObject(Wire.Object description, MirrorAgent[] parts)
{
    /// <summary>So long after its last news, its pose no longer changes: that is the longest view delay and the horizon at 10 Hz.</summary>
    private static readonly TimeSpan SettledAfter = TimeSpan.FromSeconds(ViewDelay.LongestS + Sample.HorizonTicks / 10.0);

    private Axes inGame;

    /// <summary>The game's last word, while it is ours.</summary>
    private ObjectPose ownPose;

    /// <summary>Is replaced, never changed, since notices share it.</summary>
    public Wire.Object Description { get; set; } = description;

    public ObjectId Id { get; } = new(description.Id);

    public ushort Number { get; } = description.Number;

    public MirrorAgent[] Parts { get; } = parts;

    public bool IsOurs => Parts[ObjectParts.Translation].Mover is not null;

    public bool IsGone { get; set; }

    /// <summary>Is set from when it becomes ours until the game has heard.</summary>
    public bool IsAcquired { get; set; }

    /// <summary>Whether the game has heard of it.</summary>
    public bool IsKnownToGame { get; set; }

    /// <summary>The pose that the game was last given, if any.</summary>
    public ObjectPose? ToldPose { get; set; }

    /// <summary>When its pose was last looked at, for the game.</summary>
    public TimeSpan PlayedAt { get; set; }

    public bool HasSettled => PlayedAt - Parts[ObjectParts.Translation].HeardAt > SettledAfter && PlayedAt - Parts[ObjectParts.Rotation].HeardAt > SettledAfter;

    /// <summary>Where the game has it. Agents on it are placed by this. Once the link has made the object, only the game's thread sets it.</summary>
    public ObjectPose PoseInGame
    {
        get => inGame.Pose;
        set => inGame = new Axes(value);
    }

    /// <summary>The position of its second entry, while it is ours.</summary>
    public Point3? OwnRotation => Parts[ObjectParts.Rotation].Mover?.Pose.Position;

    public ObjectPose PoseAt(Moment at) => IsOurs ? ownPose : ObjectParts.Join(PartAt(ObjectParts.Translation, at), PartAt(ObjectParts.Rotation, at));

    /// <summary>A pose that came in a message is shown at once, and until the view has got there.</summary>
    public Point3 PartAt(int part, Moment at) =>
        !Description.Streamed && at.Since(Description.Tick) <= 1 ? Parts[part].LastPose.Position : Parts[part].PoseAsMount(at).Position;

    /// <summary>Is for one that is ours.</summary>
    public void Move(in ObjectPose pose, bool hasJumped, TimeSpan now)
    {
        ownPose = pose;
        Mover translation = Parts[ObjectParts.Translation].Mover!, rotation = Parts[ObjectParts.Rotation].Mover!;
        translation.Pose = new Pose { Position = pose.Position };
        rotation.Pose = new Pose { Position = ObjectParts.RotationAfter(pose, rotation.Pose.Position) };
        translation.Agent.HeardAt = now;
        if (hasJumped)
        {
            translation.Cut();
            rotation.Cut();
        }
    }

    /// <summary>Turns a pose that is relative to it into what the game is given. It needs no gate.</summary>
    public Pose ToScene(in Pose local) => inGame.ToScene(local) with { DeckNumber = 0, Deck = IsKnownToGame && !IsGone ? Id : default };

    /// <summary>Makes a pose of the game's relative to it, if it carries an agent there.</summary>
    public bool TryCarry(in Pose inScene, out Pose local)
    {
        local = inGame.ToLocal(inScene) with { DeckNumber = Number, Deck = default };
        return Description.Carries && Decks.IsOnDeck(local.Position, Description.RadiusM);
    }
}
