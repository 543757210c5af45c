using BattleSync.Wire;

namespace BattleSync.Motion;

/// <summary>How a missile sets off. With no velocity, the game has not said.</summary>
/// <remarks>Its origin travels relative to the agent, so that the missile leaves him wherever a viewer shows his deck.</remarks>
internal readonly record struct Trajectory(Point3 Origin, Point3 Velocity)
{
    private const float StepsPerMPerS = 8;

    public bool IsValid => Origin.IsValid && Velocity.IsValid;

    public static Trajectory Of(Launch launch, Point3 agentAt) => launch.Velocity == default ? default : new(
        agentAt.Plus(Sample.Metres(launch.Offset)),
        new Point3(launch.Velocity.X / StepsPerMPerS, launch.Velocity.Y / StepsPerMPerS, launch.Velocity.Z / StepsPerMPerS));

    public Launch ToWire(Point3 agentAt)
    {
        var velocity = new Point(Sample.Round(Velocity.X * StepsPerMPerS), Sample.Round(Velocity.Y * StepsPerMPerS), Sample.Round(Velocity.Z * StepsPerMPerS));
        return new() { Velocity = velocity, Offset = velocity == default || Origin == default ? default : Sample.Steps(Origin.Minus(agentAt)) };
    }
}
