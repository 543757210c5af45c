namespace BattleSync;

/// <summary>The kind of thing that was refused.</summary>
public enum Subject
{
    /// <summary>A pose.</summary>
    Move,

    /// <summary>A swing, a release or a block.</summary>
    Action,

    /// <summary>A claimed hit.</summary>
    Hit,

    /// <summary>Fielding, withdrawing or retreating.</summary>
    Roster,

    /// <summary>Mounting or dismounting.</summary>
    Mount,

    /// <summary>A stance.</summary>
    Stance,

    /// <summary>Putting or removing an object.</summary>
    SceneObject,

    /// <summary>Laying something down.</summary>
    Drop,

    /// <summary>Picking something up.</summary>
    PickUp,

    /// <summary>Changing what an agent has in a slot.</summary>
    Equip,

    /// <summary>Claiming an object to work it.</summary>
    Work,

    /// <summary>Putting an agent elsewhere.</summary>
    Placement,

    /// <summary>Asking for a time scale.</summary>
    TimeScale,
}

/// <summary>Something that this client did in a battle broke a rule, or came too late.</summary>
public sealed class Refusal
{
    private readonly Wire.Refusal wire;

    internal Refusal(Wire.Refusal wire) => this.wire = wire;

    internal Refusal(Subject subject, string reason, double value = 0, double limit = 0)
        : this(new Wire.Refusal { Subject = (byte)subject, Reason = reason, Value = value, Limit = limit })
    {
    }

    /// <summary>What was refused.</summary>
    public Subject Subject => (Subject)wire.Subject;

    /// <summary>One of the <see cref="Reasons"/>.</summary>
    public string Reason => wire.Reason;

    /// <summary>Whether honest play meets it, as when the victim had just died. Others are worth logging.</summary>
    public bool IsBlameless =>
        Reason is Reasons.Late or Reasons.FriendlyFire or Reasons.Deploying or Reasons.HorseTaken or Reasons.NoCombat or Reasons.Paused or Reasons.Taken or Reasons.Interrupted;

    /// <summary>What was measured.</summary>
    public double Value => wire.Value;

    /// <summary>What is allowed.</summary>
    public double Limit => wire.Limit;

    /// <summary>Whether the server only observes, and let it pass.</summary>
    public bool WasLetPass => wire.Observed;

    /// <summary>Which hit it was.</summary>
    public ClaimId? Claim => Subject == Subject.Hit ? new ClaimId(wire.Claim) : null;

    /// <summary>Which object it was.</summary>
    public ObjectId? SceneObject => Subject is Subject.SceneObject or Subject.Work ? new ObjectId(wire.Claim) : null;

    /// <summary>Which slot was not equipped.</summary>
    public int? Slot => Subject == Subject.Equip ? (int)wire.Claim : null;

    /// <summary>Which drop was not picked up.</summary>
    public DropId? Drop => Subject == Subject.PickUp ? new DropId(wire.Claim) : null;

    /// <summary>The tag of a drop that was not laid down, or the variant of an action.</summary>
    public uint? Tag => Subject is Subject.Drop or Subject.Action ? wire.Claim : null;

    /// <summary>The agent who did it, if there is one.</summary>
    public BlowCredit? By { get; internal init; }

    /// <summary>Whom a hit was claimed on.</summary>
    public BlowCredit? Victim { get; internal init; }

    /// <summary>Returns a line for a log.</summary>
    public override string ToString()
    {
        string numbers = Value == 0 && Limit == 0 ? "" : FormattableString.Invariant($" ({Value:0.##}, limit {Limit:0.##})");
        return $"{Subject}{Name("by", By)}{Name("on", Victim)} {(WasLetPass ? "would be refused" : "refused")}: {Reason}{numbers}";

        static string Name(string role, BlowCredit? agent) => agent is { } known ? FormattableString.Invariant($" {role} {known.Troop} (tag {known.Tag})") : "";
    }
}
