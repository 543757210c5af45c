using BattleSync.Wire;

namespace BattleSync.Motion;

/// <summary>
/// Says how much the server would miss an agent's newest sample. A rating is the logarithm of an error, eight to a
/// doubling. A rank is the rating of the server's prediction less what is tolerated there, and rank 0 is not sent.
/// </summary>
internal sealed class Ranking(int tickRateHz, bool everySample, double toleranceM = 0.04, int refreshMs = 467)
{
    public const int Count = 128;

    private const int FarLeniency = 16;
    private const double NearSteps = 32 * Sample.StepsPerMetre;

    private readonly int nearLeniency = everySample ? 0 : Rating(Math.Pow(toleranceM * Sample.StepsPerMetre, 2));

    /// <summary>When an agent with any news is overdue. It leaves room for a loss on each leg within a second.</summary>
    public int RefreshTicks { get; } = everySample ? 0 : Math.Min(tickRateHz, Sample.HorizonTicks) * refreshMs / 1000;

    /// <summary>Parties are many, and mostly hold their course.</summary>
    public static Ranking ForCampaignMap() => new(Limits.MapTickRateHz, everySample: false, toleranceM: 0.05, refreshMs: 5000);

    public int Rank(Outgoing agent, uint now, Point[] foci)
    {
        const int remeasureTicks = 8;
        const int objectBonus = 24; // keeps a deck ahead of a large army on a narrow path, since all who stand on it are wrong with it
        if (agent.Shown.Serial == Outgoing.None)
        {
            return Count - 1;
        }
        int age = now.Since(agent.Shown.SentAt), late = age - RefreshTicks;
        if (agent.Shown.Serial == agent.Serial && (agent.Repeats == 0 || age == 0))
        {
            agent.HasWaited |= late >= 0 && !everySample;
            return 0;
        }
        if (foci.Length < 2 || (now + agent.Index) % remeasureTicks == 0 || agent.Leniency == Outgoing.None)
        {
            agent.Leniency = LeniencyOf(agent, foci);
        }
        int miss = agent.Recall(agent.Shown.Serial) is { } shown ? Math.Max(Rating(SquaredMiss(shown, agent.Newest)), 1) : Strayed(agent.Newest, age);
        int least = late >= 0 ? OverdueRank(late)
            : agent.Repeats > 0 ? OverdueRank(0)
            : agent.IsFresh && late >= -RefreshTicks / 4 ? 1 // a fresh sample predicts better than the same one later
            : 0;
        int rank = Math.Max(miss - agent.Leniency, least);
        return Math.Min(rank > 0 && ObjectParts.Includes(agent.Index) ? rank + objectBonus : rank, Count - 2);
    }

    /// <summary>Rises quickly until a second is nearly up, then slowly, and after another second by four to a doubling, so that on a very narrow path near errors still count.</summary>
    private static int OverdueRank(int lateTicks)
    {
        const int quickTicks = 6, slowTicks = 32;
        int slow = Math.Max(lateTicks - quickTicks, 0);
        return 4 + 2 * Math.Min(lateTicks, quickTicks) + Math.Min(slow, slowTicks) / 4 + Rating(Math.Max(slow, slowTicks)) - Rating(slowTicks);
    }

    /// <summary>Guesses at the miss of a sample that is no longer kept: the way that the agent makes in its age, at a slow walk or more.</summary>
    private static int Strayed(Sample newest, int ageTicks)
    {
        const double leastStepsPerTick = 2;
        double x = (double)newest.VelocityX / Sample.RateDivisor, y = (double)newest.VelocityY / Sample.RateDivisor;
        return Rating(Math.Max(x * x + y * y, leastStepsPerTick * leastStepsPerTick) * ageTicks * ageTicks);
    }

    private static int Rating(double squaredSteps) => Math.Max(Log2Steps(squaredSteps * 16, 2), 0);

    /// <summary>A number's bits are its logarithm, near enough. This keeps so many binary places of it.</summary>
    private static int Log2Steps(double value, int places) =>
        (int)((BitConverter.DoubleToInt64Bits(value) - BitConverter.DoubleToInt64Bits(1)) >> (52 - places));

    /// <summary>It looks a tick ahead, so that a change of velocity counts before it has become a distance.</summary>
    private static double SquaredMiss(in Sample shown, in Sample newest)
    {
        // What a step of each other field weighs, in steps of position.
        const double lookWeight = 0.4, otherWeight = 0.05, marksWeight = 32;

        // No later sample follows a rest, to show the miss growing, so that is looked at from further ahead.
        const int restLeadTicks = 12;
        int ticks = Math.Min(newest.Tick.Since(shown.Tick) + (newest.IsResting ? restLeadTicks : 1), Sample.HorizonTicks);
        double sum = Square(lookWeight * Miss(Angles.WrapYaw(newest.Yaw - shown.Yaw), shown.YawRate, newest.YawRate)) +
            Square(lookWeight * (sbyte)(newest.Pitch - shown.Pitch));
        if (!newest.IsRiding)
        {
            sum += Square(Miss(newest.X - shown.X, shown.VelocityX, newest.VelocityX)) +
                Square(Miss(newest.Y - shown.Y, shown.VelocityY, newest.VelocityY)) +
                Square(Miss(newest.Z - shown.Z, shown.VelocityZ, newest.VelocityZ)) +
                Square(otherWeight) * (Square((sbyte)(newest.MoveYaw - shown.MoveYaw)) + 4 * (Square(newest.InputX - shown.InputX) + Square(newest.InputY - shown.InputY)));
        }
        return newest.Flags != shown.Flags || newest.Epoch != shown.Epoch || newest.IsRiding != shown.IsRiding ? sum + Square(marksWeight) : sum;

        double Miss(int moved, int fromRate, int toRate) => moved + (double)(toRate - fromRate * ticks) / Sample.RateDivisor;
    }

    private static double Square(double value) => value * value;

    /// <summary>Beyond 32 m of any focus, the tolerance grows with the eighth power of the distance, up to four times.</summary>
    private int LeniencyOf(Outgoing agent, Point[] foci)
    {
        if (everySample || foci.Length == 0 || ObjectParts.Includes(agent.Index)) // an object is large, and may carry whoever looks
        {
            return nearLeniency;
        }
        var at = agent.Newest.DeckNumber == 0 ? new Point(agent.Newest.X, agent.Newest.Y, 0) : agent.InScene;
        double least = double.MaxValue;
        foreach (var focus in foci)
        {
            least = Math.Min(least, Square((double)at.X - focus.X) + Square((double)at.Y - focus.Y));
        }
        int most = agent.Newest.DeckNumber == 0 ? FarLeniency : FarLeniency / 2; // a rail shows even from afar whether a man is on his spot
        return nearLeniency + Math.Min(Math.Max(Log2Steps(least / (NearSteps * NearSteps), 5), 0), most);
    }
}
