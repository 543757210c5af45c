namespace BattleSync.Motion;

/// <summary>How finely an update gives its sample: the low bits that it leaves out of each field.</summary>
internal sealed record Precision(int Number, int Position, int Velocity, int Yaw, int YawRate, int Pitch, int MoveYaw, int Input)
{
    public static readonly Precision[] All = [new(0, 0, 0, 0, 0, 0, 0, 0), new(1, 1, 0, 2, 2, 2, 3, 2), new(2, 3, 1, 4, 4, 3, 5, 3)];

    public static Precision Fine => All[0];
}
