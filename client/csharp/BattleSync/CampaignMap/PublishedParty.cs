using BattleSync.Motion;
using BattleSync.Wire;

namespace BattleSync.CampaignMap;

/// <summary>Turns what the game says of one party, at its own pace, into samples on ticks.</summary>
internal sealed class PublishedParty
{
    /// <summary>A game that has not published for so long has stopped.</summary>
    private const double HaltAfterS = 1;

    /// <summary>Less time than this is too little for a speed.</summary>
    private const double LeastTicks = 0.25;

    private MapParty listed;
    private TimeSpan listedAt;

    /// <summary>Where it was at the last sample, if it was on the map.</summary>
    private (Point3 Position, TimeSpan At)? sampled;
    private Sample said;

    /// <summary>Numbers the last call that listed it.</summary>
    public long Publication { get; private set; }

    public Outgoing? Stream { get; set; }

    /// <summary>When a sample was last news.</summary>
    public uint MovedTick { get; private set; }

    public void List(in MapParty party, long publication, TimeSpan now) => (listed, Publication, listedAt) = (party, publication, now);

    public bool TrySample(bool isListed, uint tick, TimeSpan tickBegan, out Sample sample)
    {
        var pose = new Pose { Position = listed.Position, Yaw = listed.Yaw, Flags = isListed ? listed.Flags : (ushort)Limits.MapPartyGone };
        (byte epoch, Point3 perTick, sample) = (said.Epoch, default, default);
        if (!isListed)
        {
            sampled = null;
        }
        else if (sampled is not var (from, fromAt) || from.DistanceTo(listed.Position) > MapStream.Jump)
        {
            epoch++;
        }
        else if ((tickBegan - listedAt).TotalSeconds <= HaltAfterS)
        {
            double ticks = (listedAt - fromAt).TotalSeconds * Limits.MapTickRateHz;
            if (ticks < LeastTicks && Stream is not null)
            {
                return false;
            }
            (float scale, float ahead, Point3 to) = ((float)(1 / Math.Max(ticks, LeastTicks)), (float)((tickBegan - listedAt).TotalSeconds * Limits.MapTickRateHz), listed.Position);
            perTick = new Point3((to.X - from.X) * scale, (to.Y - from.Y) * scale, (to.Z - from.Z) * scale);
            pose.Position = new Point3(to.X + perTick.X * ahead, to.Y + perTick.Y * ahead, to.Z + perTick.Z * ahead);
        }
        sample = Sample.Of(pose) with { Tick = said.Tick, Epoch = epoch, VelocityX = RateOf(perTick.X), VelocityY = RateOf(perTick.Y), VelocityZ = RateOf(perTick.Z) };
        if (isListed)
        {
            (sampled, MovedTick, said) = ((listed.Position, listedAt), sample != said || Stream is null ? tick : MovedTick, sample);
        }
        sample.Tick = tick;
        return isListed || Stream is not null;
    }

    private static short RateOf(float perTick) => (short)Sample.Round(perTick * Sample.StepsPerMetre * Sample.RateDivisor);
}
