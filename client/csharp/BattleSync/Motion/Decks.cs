using BattleSync.Wire;

namespace BattleSync.Motion;

/// <summary>
/// An agent who stands on an object travels relative to it, in a band of heights that is that object's own. A float cannot
/// hold such a height, so a pose has the object's number apart, and only a position in steps is in the band.
/// </summary>
internal static class Decks
{
    private const int FirstBandSteps = (1 << 21) * Sample.StepsPerMetre, BandSteps = 256 * Sample.StepsPerMetre;

    // How far above or below an object's origin, and how far beyond its radius, an agent may stand.
    private const float MaxHeightM = 60, SlackM = 4;

    /// <summary>Returns the number of the object whose band has a height, or 0.</summary>
    public static ushort NumberAt(int heightSteps)
    {
        if (heightSteps < FirstBandSteps)
        {
            return 0;
        }
        int band = (heightSteps - FirstBandSteps + BandSteps / 2) / BandSteps;
        return band <= ushort.MaxValue ? (ushort)band : (ushort)0;
    }

    /// <summary>Returns the height that stands for an object's origin, or 0 for the scene's.</summary>
    public static int OriginSteps(ushort number) => number == 0 ? 0 : FirstBandSteps + number * BandSteps;

    /// <summary>Returns a pose's position as it travels.</summary>
    public static Point StepsOf(in Pose pose)
    {
        var steps = Sample.Steps(pose.Position);
        steps.Z += OriginSteps(pose.DeckNumber);
        return steps;
    }

    public static bool IsOnDeck(Point3 local, byte radiusM) =>
        local.X * local.X + local.Y * local.Y <= (radiusM + SlackM) * (radiusM + SlackM) && Math.Abs(local.Z) <= MaxHeightM;
}
