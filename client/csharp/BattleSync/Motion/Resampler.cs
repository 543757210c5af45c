namespace BattleSync.Motion;

/// <summary>Turns one agent's poses, taken at the game's own frames, into samples on ticks.</summary>
internal sealed class Resampler
{
    // A larger change of step from one tick to the next is a shift, as onto a ladder, and no speed for viewers to carry on with.
    private const double ShiftM = 0.75, ShiftRad = 0.6;

    private bool isCut;
    private Pose lastFrame, lastOnTick;
    private Moment lastFrameAt, lastOnTickAt;
    private double rateX, rateY, rateZ, yawRate;

    /// <summary>Whether it has had a pose since it was restarted.</summary>
    public bool IsStarted { get; private set; }

    /// <summary>Forgets the past, so that the next pose is not taken as reached by moving.</summary>
    public void Restart() => IsStarted = false;

    /// <summary>Says that the next pose is not reached by moving. The next sample then comes as usual, at rest. A change of deck does the same.</summary>
    public void Cut() => isCut = true;

    /// <summary>Takes a frame's pose. If a tick has passed since the last, it gives that tick's sample.</summary>
    public bool Add(in Pose pose, Moment at, out Sample sample)
    {
        sample = default;
        if (!IsStarted)
        {
            (IsStarted, isCut, lastFrame, lastOnTick, lastOnTickAt) = (true, false, pose, pose, at);
            rateX = rateY = rateZ = yawRate = 0;
        }
        isCut |= pose.DeckNumber != lastFrame.DeckNumber;
        bool due = at.Tick.Since(lastOnTickAt.Tick) > 0;
        if (due && isCut)
        {
            (isCut, lastOnTick) = (false, pose);
            sample = SampleOf(pose, at.Tick);
        }
        else if (due)
        {
            double before = -lastFrameAt.Since(at.Tick);
            bool wasBetween = before > 0 && !HasJumped(pose.Position, before + at.Fraction);
            sample = SampleOf(wasBetween ? Between(lastFrame, pose, before / (before + at.Fraction)) : pose, at.Tick);
        }
        (lastFrame, lastFrameAt) = (pose, at);
        return due;
    }

    /// <summary>Gives a sample of the agent at rest in its last frame's pose, for a game that has stopped. It has the tick after that frame's.</summary>
    public bool TryHalt(out Sample sample)
    {
        sample = default;
        if (!IsStarted)
        {
            return false;
        }
        lastFrameAt = new Moment(lastFrameAt.Tick + 1);
        (lastOnTick, lastOnTickAt) = (lastFrame, lastFrameAt);
        rateX = rateY = rateZ = yawRate = 0;
        sample = Sample.Of(lastFrame) with { Tick = lastFrameAt.Tick };
        return true;
    }

    /// <summary>Returns the pose a fraction of the way to another, with that one's flags.</summary>
    private static Pose Between(in Pose from, in Pose to, double fraction)
    {
        return new Pose
        {
            Position = new Point3(Toward(from.Position.X, to.Position.X), Toward(from.Position.Y, to.Position.Y), Toward(from.Position.Z, to.Position.Z)),
            Yaw = Angles.Turn(from.Yaw, to.Yaw, fraction),
            Pitch = Angles.Turn(from.Pitch, to.Pitch, fraction),
            MoveYaw = Angles.Turn(from.MoveYaw, to.MoveYaw, fraction),
            InputX = Toward(from.InputX, to.InputX),
            InputY = Toward(from.InputY, to.InputY),
            Flags = to.Flags,
            DeckNumber = to.DeckNumber,
        };

        float Toward(float start, float end) => (float)(start + (end - start) * fraction);
    }

    private static int SteadyRate(double present, ref double last, double shift, double stepsPerUnit, int limit)
    {
        double calmer = Math.Abs(present - last) > shift && Math.Abs(last) < Math.Abs(present) ? last : present;
        double rate = calmer * stepsPerUnit * Sample.RateDivisor;
        last = present;
        return rate > limit ? limit : rate < -limit ? -limit : Sample.Round(rate);
    }

    /// <summary>Whether a frame's step is a shift away from where the agent was heading.</summary>
    private bool HasJumped(Point3 to, double ticks)
    {
        // In a long frame, an agent can get far by changing its pace.
        const double paceMPerTick = 0.5;
        Point3 from = lastFrame.Position;
        double x = to.X - from.X - rateX * ticks, y = to.Y - from.Y - rateY * ticks, z = to.Z - from.Z - rateZ * ticks;
        double limitM = ShiftM + paceMPerTick * ticks;
        return x * x + y * y + z * z > limitM * limitM;
    }

    private Sample SampleOf(in Pose onTick, uint tick)
    {
        double perTick = -1 / lastOnTickAt.Since(tick);
        Point3 from = lastOnTick.Position, to = onTick.Position;
        var sample = Sample.Of(onTick);
        sample.Tick = tick;
        sample.VelocityX = (short)SteadyRate((to.X - from.X) * perTick, ref rateX, ShiftM, Sample.StepsPerMetre, short.MaxValue);
        sample.VelocityY = (short)SteadyRate((to.Y - from.Y) * perTick, ref rateY, ShiftM, Sample.StepsPerMetre, short.MaxValue);
        sample.VelocityZ = (short)SteadyRate((to.Z - from.Z) * perTick, ref rateZ, ShiftM, Sample.StepsPerMetre, short.MaxValue);
        sample.YawRate = (sbyte)SteadyRate(Angles.Wrap(onTick.Yaw - lastOnTick.Yaw) * perTick, ref yawRate, ShiftRad, 1 / Sample.YawStepRad, sbyte.MaxValue);
        (lastOnTick, lastOnTickAt) = (onTick, new Moment(tick));
        return sample;
    }
}
