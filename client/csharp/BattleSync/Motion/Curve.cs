using System.Runtime.CompilerServices;

namespace BattleSync.Motion;

/// <summary>
/// An agent's pose over a stretch of ticks, as polynomials of the time since its start. It is worked
/// out once for the stretch, so that showing an agent on a frame takes a few multiplications.
/// </summary>
internal struct Curve
{
    /// <summary>Earlier than this before a sample, the older one's prediction is the better guess, or the sender would have sent sooner.</summary>
    private const int BlendTicks = 8;

    private const int LongestTicks = 1 << 20;

    private uint start, lengthTicks;
    private Cubic x, y, z, yaw;
    private Line pitch, moveYaw, inputX, inputY;
    private ushort flags, deckNumber;

    public bool IsRiding { get; private set; }

    public readonly ushort DeckNumber => deckNumber;

    public readonly bool Covers(uint tick) => tick - start < lengthTicks;

    /// <summary>Holds a pose. One that may change unannounced covers no tick, so that it is fitted anew on each frame.</summary>
    public void Hold(uint tick, in Pose pose, bool lasts)
    {
        (start, lengthTicks, flags, deckNumber, IsRiding) = (tick, lasts ? LongestTicks : 0u, pose.Flags, pose.DeckNumber, false);
        (x, y, z, yaw) = (new Cubic(pose.Position.X), new Cubic(pose.Position.Y), new Cubic(pose.Position.Z), new Cubic(pose.Yaw));
        (pitch, moveYaw, inputX, inputY) = (new Line(pose.Pitch), new Line(pose.MoveYaw), new Line(pose.InputX), new Line(pose.InputY));
    }

    /// <summary>Completes a rider's curve with its mount's from the same tick. If it is not yet a rider's, it looks ahead.</summary>
    public void Ride(in Curve mount)
    {
        (x, y, z, deckNumber) = (mount.x, mount.y, mount.z, mount.deckNumber);
        (moveYaw, inputX, inputY) = (mount.moveYaw, mount.inputX, mount.inputY);
        yaw = IsRiding ? yaw.Plus(mount.yaw, 1) : mount.yaw;
        lengthTicks = Math.Min(lengthTicks, mount.lengthTicks);
    }

    public void EndAt(uint tick) => lengthTicks = Math.Min(lengthTicks, tick - start);

    /// <summary>Holds an agent at its first sample, from a tick before that.</summary>
    public void Await(uint tick, in Sample first) => Predict(first, tick, 0, first.Tick.Since(tick), moving: false);

    /// <summary>Follows a sample's prediction from a tick on.</summary>
    public void Extend(uint tick, in Sample from, int mostTicks = LongestTicks)
    {
        int elapsed = Math.Max(tick.Since(from.Tick), 0);
        bool moving = elapsed < Sample.HorizonTicks;
        Predict(from, tick, elapsed, moving ? Math.Min(mostTicks, Sample.HorizonTicks - elapsed) : mostTicks, moving);
    }

    /// <summary>Follows one sample's prediction, and takes up its miss so as to arrive at the next with that one's velocity.</summary>
    public void Join(uint tick, in Sample from, in Sample to)
    {
        int apart = to.Tick.Since(from.Tick), left = to.Tick.Since(tick), span = Math.Min(apart, BlendTicks);
        bool continuous = apart > 0 && to.Epoch == from.Epoch && to.IsRiding == from.IsRiding && to.DeckNumber == from.DeckNumber;
        Extend(tick, from, continuous && left > span ? left - span : left);
        if (!continuous || left > span)
        {
            return;
        }
        // Cubic Hermite weights, of the share of the span that has passed. A rate describes the tick
        // that ends at its sample, so between neighbouring ticks the line is exact and the curve fades out.
        float step = 1f / span, passed = 1 - left * step, curved = 1 - step, rateScale = curved * span / Sample.RateDivisor;
        var missWeight = new Cubic(0, 1 - curved, 3 * curved, -2 * curved).Of(passed, step);
        var rateWeight = new Cubic(0, 0, -rateScale, rateScale).Of(passed, step);
        float carried = (float)Math.Min(apart, Sample.HorizonTicks) / Sample.RateDivisor;
        int stillMoving = apart > Sample.HorizonTicks ? 0 : 1;

        Bend(ref x, to.X - from.X, from.VelocityX, to.VelocityX);
        Bend(ref y, to.Y - from.Y, from.VelocityY, to.VelocityY);
        Bend(ref z, to.Z - from.Z, from.VelocityZ, to.VelocityZ);
        yaw = yaw.Plus(missWeight, Angles.Wrap((to.Yaw - from.Yaw - from.YawRate * carried) * Sample.YawStepRad))
            .Plus(rateWeight, (to.YawRate - from.YawRate * stillMoving) * (float)Sample.YawStepRad);
        var target = to.Predict(0);
        Blend(ref pitch, Angles.Wrap(target.Pitch - pitch.Start));
        Blend(ref moveYaw, Angles.Wrap(target.MoveYaw - moveYaw.Start));
        Blend(ref inputX, target.InputX - inputX.Start);
        Blend(ref inputY, target.InputY - inputY.Start);

        void Bend(ref Cubic axis, int moved, int fromRate, int toRate) =>
            axis = axis.Plus(missWeight, (moved - fromRate * carried) / Sample.StepsPerMetre).Plus(rateWeight, (float)(toRate - fromRate * stillMoving) / Sample.StepsPerMetre);

        void Blend(ref Line line, float change) => line = new Line(line.Start + change * passed, change * step);
    }

    public readonly Pose At(Moment at)
    {
        Pose pose = default;
        Evaluate(at, ref pose);
        return pose;
    }

    /// <summary>Runs for every agent on every frame, so it writes in place.</summary>
    public readonly void Evaluate(Moment at, ref Pose pose)
    {
        float t = (int)(at.Tick - start) + (float)at.Fraction;
        pose.Position = new Point3(x.At(t), y.At(t), z.At(t));
        pose.Yaw = Angles.Wrap(yaw.At(t));
        pose.Pitch = Angles.Wrap(pitch.At(t));
        pose.MoveYaw = Angles.Wrap(moveYaw.At(t));
        pose.InputX = inputX.At(t);
        pose.InputY = inputY.At(t);
        pose.Flags = flags;
        pose.DeckNumber = deckNumber;
    }

    private void Predict(in Sample from, uint tick, int elapsedTicks, int ticks, bool moving)
    {
        var pose = from.Predict(elapsedTicks);
        float perRate = moving ? 1f / Sample.RateDivisor : 0, metresPerRate = perRate / Sample.StepsPerMetre;
        Hold(tick, pose, lasts: true);
        (lengthTicks, IsRiding) = ((uint)Math.Min(ticks, LongestTicks), from.IsRiding);
        x = new Cubic(pose.Position.X, from.VelocityX * metresPerRate);
        y = new Cubic(pose.Position.Y, from.VelocityY * metresPerRate);
        z = new Cubic(pose.Position.Z, from.VelocityZ * metresPerRate);
        yaw = new Cubic(pose.Yaw, from.YawRate * perRate * (float)Sample.YawStepRad);
    }

    private readonly struct Line(float start, float slope = 0)
    {
        public float Start => start;

        public float At(float t) => start + t * slope;
    }

    private readonly struct Cubic(float c0, float c1 = 0, float c2 = 0, float c3 = 0)
    {
        private readonly float c0 = c0, c1 = c1, c2 = c2, c3 = c3;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public float At(float t) => c0 + t * (c1 + t * (c2 + t * c3));

        /// <summary>Returns the cubic of t that is this one of origin + scale × t.</summary>
        public Cubic Of(float origin, float scale) =>
            new(At(origin), (c1 + origin * (2 * c2 + 3 * origin * c3)) * scale, (c2 + 3 * origin * c3) * scale * scale, c3 * scale * scale * scale);

        public Cubic Plus(in Cubic other, float weight) => new(c0 + weight * other.c0, c1 + weight * other.c1, c2 + weight * other.c2, c3 + weight * other.c3);
    }
}
