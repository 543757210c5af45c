using BattleSync.Scenes;

namespace BattleSync;

// Gates, ladders, siege engines and ships.
public sealed partial class Battle<TAgent>
{
    private readonly Queue<MirrorObject> movedObjects = new();

    private delegate void ObjectShower(ObjectId id, in ObjectPose pose);

    /// <summary>
    /// Makes an object, or changes the party, pose and state of one that this client owns. The first to put an ID has made it.
    /// Call it on every frame before <see cref="Update"/> for one that moves: poses then travel as agents' do, and of the states the last always arrives.
    /// </summary>
    /// <exception cref="ArgumentException">Its ID is 0, its state is too large, or its pose has a number that is not finite.</exception>
    public void PutObject(SceneObject sceneObject)
    {
        RequirePlayer();
        RequireId((sceneObject ?? throw new ArgumentNullException(nameof(sceneObject))).Id);
        if (!sceneObject.Pose.IsValid)
        {
            throw new ArgumentException($"the pose of object {sceneObject.Id.Value} has a number that is not finite, or is out of range");
        }
        lock (link.Gate)
        {
            link.PutObject(sceneObject);
        }
    }

    /// <summary>Takes away an object whose party this client simulates.</summary>
    public void RemoveObject(ObjectId id)
    {
        RequireId(id);
        Play(() => link.RemoveObject(id.Value));
    }

    /// <summary>Claims an object for this client to simulate, through one of its agents who stands by it. Of several claims the first wins.</summary>
    /// <remarks><see cref="Seat.ObjectChanged"/> or a refusal follows. The claim ends with <see cref="StopWork"/>, or when that agent falls, walks away or changes hands.</remarks>
    public void Work(TAgent agent, ObjectId id)
    {
        if (table.Find(agent) is { Mover: { } mover, Leaving: null })
        {
            link.Locked(() => link.Work(mover.Agent.Index, id.Value));
        }
    }

    /// <summary>Gives an object that this client works back to its party's owner. For any other it does nothing.</summary>
    public void StopWork(ObjectId id)
    {
        if (!Seat.IsSpectator)
        {
            link.Locked(() => link.StopWork(id.Value));
        }
    }

    private static void RequireId(ObjectId id)
    {
        if (id == default)
        {
            throw new ArgumentException("an object's ID cannot be 0");
        }
    }

    private bool OverridesShowObject() => new ObjectShower(handler.ShowObject).Method.DeclaringType != typeof(BattleHandler<TAgent>);

    /// <summary>Does without Tell, which allocates.</summary>
    private void ShowObjects()
    {
        while (movedObjects.Count > 0)
        {
            var thing = movedObjects.Dequeue();
            try
            {
                handler.ShowObject(thing.Id, thing.PoseInGame);
            }
            catch (Exception thrown)
            {
                faults.Hold(thrown);
            }
        }
    }
}
