namespace BattleSync.Sample;

/// <summary>Stands in for the engine's agent and its AI. It knows nothing of the network.</summary>
internal sealed class Soldier(Side side)
{
    private const float SpeedMPerS = 5, ReachM = 1.5f, RecoveryS = 0.8f;

    private Soldier? target;
    private float recoveringS;

    public Side Side { get; } = side;

    public Point3 Position { get; set; }

    public Point3 Facing { get; set; } = new(0, 1, 0);

    public int Health { get; set; } = 100;

    public bool HasAi { get; set; }

    public static Soldier InLine(Side side, int place) =>
        new(side) { HasAi = true, Position = new Point3(place % 50, (side == Side.Attackers ? -1 : 1) * (8 + place / 50), 0) };

    /// <summary>Runs at a near enemy, and returns him if it strikes in this frame.</summary>
    public Soldier? Think(List<Soldier> everybody, float elapsedS)
    {
        recoveringS -= elapsedS;
        if (target is not { Health: > 0 })
        {
            target = everybody.Where(other => other.Side != Side && other.Health > 0).OrderBy(other => other.Position.DistanceTo(Position)).FirstOrDefault();
        }
        if (target is null)
        {
            return null;
        }
        float distanceM = target.Position.DistanceTo(Position);
        if (distanceM > ReachM)
        {
            float stepM = SpeedMPerS * Math.Min(elapsedS, 0.1f);
            Facing = new Point3((target.Position.X - Position.X) / distanceM, (target.Position.Y - Position.Y) / distanceM, 0);
            Position = new Point3(Position.X + Facing.X * stepM, Position.Y + Facing.Y * stepM, 0);
            return null;
        }
        if (recoveringS > 0)
        {
            return null;
        }
        recoveringS = RecoveryS;
        return target;
    }
}
