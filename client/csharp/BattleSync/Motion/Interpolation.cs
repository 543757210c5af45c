namespace BattleSync.Motion;

internal static class Interpolation
{
    /// <summary>Earlier than this before a sample, the older one's prediction is the better guess, or the sender would have sent sooner.</summary>
    private const int BlendTicks = 8;

    /// <summary>Takes up the miss of a pose that was predicted from before, along a curve that arrives at after with its velocity.</summary>
    public static void Bend(ref Pose pose, in Sample before, in Sample after, double elapsedTicks)
    {
        int apart = after.Tick.Since(before.Tick);
        double span = Math.Min(apart, BlendTicks), f = 1 - (apart - elapsedTicks) / span;
        if (f <= 0 || apart <= 0 || after.Epoch != before.Epoch || after.IsRiding != before.IsRiding)
        {
            return;
        }
        // Cubic Hermite weights. A rate describes the tick that ends at its sample, so
        // between neighbouring ticks the line is exact and the curve fades out.
        double curved = (span - 1) / span;
        double missWeight = f + curved * (f * f * (3 - 2 * f) - f), rateWeight = curved * span * f * f * (f - 1) / Sample.RateDivisor;
        double carried = (double)Math.Min(apart, Sample.HorizonTicks) / Sample.RateDivisor;
        int stillMoving = apart > Sample.HorizonTicks ? 0 : 1;

        var at = pose.Position;
        pose.Position = new Point3(
            at.X + Shift(after.X - before.X, before.VelocityX, after.VelocityX),
            at.Y + Shift(after.Y - before.Y, before.VelocityY, after.VelocityY),
            at.Z + Shift(after.Z - before.Z, before.VelocityZ, after.VelocityZ));
        float yawMiss = Angles.Wrap((after.Yaw - before.Yaw - before.YawRate * carried) * Sample.YawStepRad);
        pose.Yaw = Angles.Wrap(pose.Yaw + yawMiss * missWeight + (after.YawRate - before.YawRate * stillMoving) * rateWeight * Sample.YawStepRad);
        BlendRest(ref pose, after.Predict(0), f);

        float Shift(int moved, int fromRate, int toRate) =>
            (float)(((moved - fromRate * carried) * missWeight + (toRate - fromRate * stillMoving) * rateWeight) / Sample.StepsPerMetre);
    }

    /// <summary>Returns the pose a fraction of the way to another, with that one's flags.</summary>
    public static Pose Between(Pose from, in Pose to, double fraction)
    {
        Point3 a = from.Position, b = to.Position;
        from.Position = new Point3(Toward(a.X, b.X, fraction), Toward(a.Y, b.Y, fraction), Toward(a.Z, b.Z, fraction));
        (from.Yaw, from.Flags) = (Angles.Turn(from.Yaw, to.Yaw, fraction), to.Flags);
        BlendRest(ref from, to, fraction);
        return from;
    }

    private static void BlendRest(ref Pose pose, in Pose to, double fraction)
    {
        pose.Pitch = Angles.Turn(pose.Pitch, to.Pitch, fraction);
        pose.MoveYaw = Angles.Turn(pose.MoveYaw, to.MoveYaw, fraction);
        pose.InputX = Toward(pose.InputX, to.InputX, fraction);
        pose.InputY = Toward(pose.InputY, to.InputY, fraction);
    }

    private static float Toward(float from, float to, double fraction) => (float)(from + (to - from) * fraction);
}
